// Every key of a workload file: its type, its default and its meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/arch/config/parameters.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {

constexpr std::int64_t kTokenIdBytes = 4;
constexpr const char* kGemmKey = "gemm";
constexpr const char* kGraphKey = "graph.operators";
constexpr const char* kSizeKeys = "graph.sizes.";           // and then any name
constexpr const char* kPlacementKeys = "model.placement.";  // and then an operator, or "all"

enum class Presence : std::uint8_t {
  kDefaulted,  // left out, it has the parameter's default
  kRequired,
  kOptional,  // left out, it follows from other keys or stays unset
};

struct WorkloadKey {
  Parameter parameter;
  Presence presence = Presence::kDefaulted;
  bool is_free_form = false;      // it takes several types, and its reader checks them
  std::vector<Parameter> forms;   // those types, or what it takes beside its parameter's
  std::optional<Parameter> item;  // if it takes a list of plain values
};

// In the order of a resolved workload.
const std::vector<WorkloadKey>& workload_keys();

// The sections for which one word may stand.
const std::vector<Parameter>& section_shorthands();

// Whether a workload of GEMMs, which has no model, takes the key.
bool goes_with_gemm(const std::string& key);

}  // namespace vp_npu
