// Finds the first tensor that differs between two dumps.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>

#include "platform/tensors/difference.hpp"
#include "platform/tensors/dump_folder.hpp"
#include "platform/tensors/tensor_selection.hpp"

namespace vp_npu {

constexpr double kDefaultTolerance = 0.05;

struct Comparison {
  double tolerance = kDefaultTolerance;
  std::int64_t matched = 0;  // tensors, before the difference if there is one
  double worst_error = 0;    // among those
  std::optional<TensorId> worst_tensor;
  std::int64_t only_ours = 0;  // selected tensors that the other side lacks
  std::int64_t only_reference = 0;
  std::optional<Difference> difference;
  std::set<std::int64_t> steps;  // compared, up to the difference
};

// Walks the selected tensors that both have, in the order of execution. Throws InputError if there
// is none, if only tokens and positions agree though more was selected, or if the tolerance is not
// a number from 0 up.
Comparison compare_dumps(const DumpFolder& ours, const DumpFolder& reference,
                         const TensorSelection& selection = {},
                         double tolerance = kDefaultTolerance);

// A few lines for people, each ended.
std::string comparison_text(const Comparison& comparison);

nlohmann::ordered_json comparison_json(const Comparison& comparison);

}  // namespace vp_npu
