// A context with all that a run of it needs, whether it was just compiled or read from files.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compiler/checkpoint/checkpoint.hpp"
#include "compiler/context.hpp"
#include "compiler/weights/packing.hpp"
#include "compiler/workload/configuration.hpp"

namespace vp_npu {

struct Compilation;
struct CostModel;

// Sends the weight image to the sink.
using WeightWriter = std::function<void(const ByteSink&)>;

struct ReadyContext {
  Configuration configuration;
  Context context;
  WeightWriter write_weights;                      // in functional runs
  std::shared_ptr<const Compilation> compilation;  // unless the context was read from files
};

// Blank for an empty path. A graph takes the safetensors of any model.
Checkpoint open_model_for(const ConfigurationRequest& request, const std::filesystem::path& path,
                          bool approximates = false);

// The request's configuration, for the checkpoint that was opened from `model`, if that is given.
Configuration configure(ConfigurationRequest request, const std::string& model,
                        const Checkpoint& checkpoint, const Catalogue& catalogue);

ReadyContext compile_context(Configuration configuration, const Checkpoint& checkpoint,
                             const CostModel& costs, const WeightSource& draft_weights = {});

// The prompt of a run that is given none: 1, 2, 3 and so on.
std::vector<std::uint32_t> counting_prompt(const Workload& workload);

// What ends decoding: `first`, then the model's own. May add to the notices.
std::vector<std::uint32_t> stop_tokens_of(ReadyContext& ready, std::vector<std::uint32_t> first);

}  // namespace vp_npu
