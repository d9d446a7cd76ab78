// One inference on the stand-alone platform, from loading the context to the last token.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/context.hpp"
#include "compiler/weights/packing.hpp"
#include "compiler/workload/workload.hpp"
#include "models/arch/hardware.hpp"
#include "traces/statistics/statistics.hpp"

namespace vp_npu {

class Registry;

// Sends the weight image to the sink.
using WeightWriter = std::function<void(const ByteSink&)>;

struct Inference {
  const Context& context;
  const Workload& workload;
  std::vector<std::uint32_t> prompt;
  WeightWriter write_weights;  // in functional runs
  std::vector<Listener*> listeners;
  std::function<void(const std::vector<float>&)> on_logits;  // after prefill and after each step
};

struct InferenceOutcome {
  std::optional<std::string> fault;  // for people; if there was one, the rest is incomplete
  std::vector<PhaseStatistics> phases;
  std::vector<Picoseconds> host_times;  // by phase
  Picoseconds time_to_first_token = 0;
  Picoseconds total_time = 0;
  std::vector<std::uint32_t> tokens;
  std::uint32_t next_token = 0;  // chosen, and not yet in the cache
};

// Works once per process, as SystemC elaborates only once.
InferenceOutcome run_inference(const Inference& inference, const Hardware& hardware,
                               const Registry& registry);

}  // namespace vp_npu
