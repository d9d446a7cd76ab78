#include "compiler/artefacts/driver_view.hpp"

#include <algorithm>
#include <cfloat>
#include <fmt/core.h>

#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

// A timing run has no scores to route by.
std::uint32_t routing_seed_of(const Workload& workload) {
  return workload.has_weights ? 0 : workload.routing_seed;
}

}  // namespace

vp_npu_sampling driver_sampling(const SamplingRule& rule) {
  // A temperature too small for a float is still not greedy.
  const float temperature =
      rule.is_greedy() ? 0 : std::max(static_cast<float>(rule.temperature), FLT_MIN);
  return {temperature, static_cast<std::uint32_t>(rule.top_k), static_cast<float>(rule.top_p),
          static_cast<std::uint32_t>(rule.seed)};
}

vp_npu_program driver_program(const Context& context, const std::string& phase,
                              std::uint64_t base) {
  const auto address_in = [base](const std::vector<CompiledPhase>& streams,
                                 const std::string& name) {
    const auto found = std::find_if(streams.begin(), streams.end(),
                                    [&](const CompiledPhase& each) { return each.name == name; });
    return found == streams.end() ? 0 : base + found->stream_offset;
  };
  // A context has a phase in only one of the two lists.
  return {address_in(context.phases, phase) + address_in(context.verify_phases, phase), 0,
          address_in(context.gpu_phases, "gpu_" + phase),
          address_in(context.host_phases, "host_" + phase)};
}

void check_driver_runs_alone(const Workload& workload) {
  const auto refuse = [&](const std::string& key, const char* work) {
    throw InputError(workload.origins.at(key), fmt::format("the driver alone cannot {}", work),
                     "run it with `vp_npu` or `vp_npu exec`");
  };
  if (workload.speech) refuse("model.architecture", "transcribe audio");
  if (workload.beam_size > 1) refuse("decode.beam_size", "rank beams");
  if (workload.speculation) refuse("decode.speculative.tokens", "run a draft model");
  for (const auto& [name, executor] : workload.placement) {
    const std::string key = "model.placement." + name;
    if (executor == Executor::kHost)
      refuse(workload.origins.at(key).value == "null" ? "model.placement.all" : key,
             "run operators");
  }
}

vp_npu_model driver_model(const Context& context, const Workload& workload, std::uint64_t base,
                          const std::vector<std::uint32_t>& stop_tokens) {
  const auto address_of = [&](RegionId region) { return base + context.dram[region].offset; };
  vp_npu_model model{};
  model.prefill =
      driver_program(context, workload.has_tokens ? "prefill" : context.phases.front().name, base);
  model.decode = driver_program(context, "decode", base);
  model.parameters = address_of(RegionId::kParameters);
  model.prompt = address_of(RegionId::kPrompt);
  model.weights = address_of(RegionId::kWeights);
  model.activations = address_of(RegionId::kActivations);
  model.kv_cache = address_of(RegionId::kKvCache);
  model.cache_bytes = context.dram[RegionId::kKvCache].bytes / workload.batch;
  model.cache_in_sram = context.cache.in_sram;
  model.routing_seed = routing_seed_of(workload);
  model.layers = workload.model.layers;
  model.vocabulary = workload.model.vocab_size;
  model.batch = workload.batch;
  model.context_tokens = workload.context_len;
  if (const std::int64_t limit = workload.model.max_positions;
      limit != 0 && (workload.has_weights || workload.model.learned_positions)) {
    model.context_tokens = std::min(workload.context_len, limit);
  }
  model.prefill_end = workload.context_len - context.cache.chunk_tokens;
  model.prompt_tokens = workload.max_seq_len;
  model.most_top_k = workload.sampling.most_candidates(workload.model.vocab_size);
  model.stop_count = std::min<std::size_t>(stop_tokens.size(), VP_NPU_MAX_STOP_TOKENS);
  std::copy_n(stop_tokens.begin(), model.stop_count, model.stop_tokens);
  return model;
}

vp_npu_request driver_request(const Context& context, const Workload& workload, std::uint64_t base,
                              const std::vector<std::uint32_t>& stop_tokens,
                              std::int64_t sequence) {
  const auto address_of = [&](RegionId region) { return base + context.dram[region].offset; };
  vp_npu_request request{address_of(RegionId::kWeights), address_of(RegionId::kActivations),
                         address_of(RegionId::kKvCache), address_of(RegionId::kPrompt)};
  request.sequence = sequence;
  request.kv_cache += sequence * (context.dram[RegionId::kKvCache].bytes / workload.sequences());
  request.routing_seed = routing_seed_of(workload);
  request.layers = workload.model.layers;
  request.prompt_tokens = workload.prompt_tokens;
  request.steps = workload.max_new_tokens;
  request.sampling = driver_sampling(workload.sampling);
  request.stop_count = stop_tokens.size();
  request.stop_tokens = stop_tokens.data();
  return request;
}

}  // namespace vp_npu
