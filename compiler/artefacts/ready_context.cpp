#include "compiler/artefacts/ready_context.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

#include "compiler/compiler.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

// Below this a draw is greedy anyway, and the scaled logits could overflow.
constexpr double kLeastTemperature = 1e-6;

}  // namespace

Configuration configure(ConfigurationRequest request, const std::string& model,
                        const Checkpoint& checkpoint, const Catalogue& catalogue) {
  if (!model.empty()) request.model = {model, checkpoint.name, checkpoint.settings};
  request.has_checkpoint = checkpoint.weights != nullptr;
  Configuration configuration = load_configuration(request, catalogue);
  configuration.notices.insert(configuration.notices.begin(), checkpoint.notices.begin(),
                               checkpoint.notices.end());
  return configuration;
}

ReadyContext compile_context(Configuration configuration, const Checkpoint& checkpoint,
                             const CostModel& costs) {
  ReadyContext ready{std::move(configuration)};
  const Workload& workload = ready.configuration.workload;
  ready.compilation =
      std::make_shared<const Compilation>(compile(workload, ready.configuration.hardware, costs));
  ready.context = ready.compilation->context;
  ready.context.stop_tokens = checkpoint.stop_tokens;
  const WeightSource source =
      workload.weights_seed ? seeded_weights(*workload.weights_seed) : checkpoint.weights;
  if (source) {
    ready.write_weights = [compiled = ready.compilation, source](const ByteSink& sink) {
      write_weight_image(compiled->graph, compiled->weights, source, sink);
    };
  }
  return ready;
}

std::vector<std::uint32_t> counting_prompt(const Workload& workload) {
  std::vector<std::uint32_t> tokens;
  for (std::int64_t id = 1; id <= workload.prompt_tokens; ++id)
    tokens.push_back(id % workload.model.vocab_size);
  return tokens;
}

std::vector<std::uint32_t> stop_tokens_of(ReadyContext& ready, std::vector<std::uint32_t> first) {
  const Workload& workload = ready.configuration.workload;
  if (!workload.until_eos || workload.max_new_tokens == 0) return {};
  std::vector<std::uint32_t> tokens = std::move(first);
  for (const std::uint32_t token : ready.context.stop_tokens) {
    if (std::count(tokens.begin(), tokens.end(), token) == 0) tokens.push_back(token);
  }
  if (workload.eos_token) tokens.assign(1, *workload.eos_token);

  Notices& notices = ready.configuration.notices;
  if (tokens.size() > VP_NPU_MAX_STOP_TOKENS) {
    tokens.resize(VP_NPU_MAX_STOP_TOKENS);
    notices.push_back(fmt::format("only the model's first {} stop tokens count", tokens.size()));
  }
  if (!ready.write_weights) {
    // As many comparisons as with weights, none of which the run's token 0 can meet.
    std::fill(tokens.begin(), tokens.end(), UINT32_MAX);
  } else if (tokens.empty()) {
    notices.emplace_back("the model names no end-of-text token; decode.eos_token gives one");
  }
  return tokens;
}

vp_npu_request driver_request(const Context& context, const Workload& workload, std::uint64_t base,
                              const std::vector<std::uint32_t>& stop_tokens,
                              std::int64_t sequence) {
  const auto address_of = [&](RegionId region) { return base + context.dram[region].offset; };
  vp_npu_request request{address_of(RegionId::kWeights), address_of(RegionId::kActivations),
                         address_of(RegionId::kKvCache), address_of(RegionId::kPrompt)};
  request.sequence = sequence;
  request.kv_cache += sequence * (context.dram[RegionId::kKvCache].bytes / workload.batch);
  request.layers = workload.model.layers;
  request.prompt_tokens = workload.prompt_tokens;
  request.steps = workload.max_new_tokens;
  request.inverse_temperature =
      static_cast<float>(1 / std::max(workload.sampling.temperature, kLeastTemperature));
  request.top_p = static_cast<float>(workload.sampling.top_p);
  request.seed = workload.sampling.seed;
  request.stop_count = stop_tokens.size();
  request.stop_tokens = stop_tokens.data();
  return request;
}

}  // namespace vp_npu
