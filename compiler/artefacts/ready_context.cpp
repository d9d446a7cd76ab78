#include "compiler/artefacts/ready_context.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

#include "compiler/compiler.hpp"
#include "compiler/graph_file/named_weights.hpp"
#include "compiler/weights/adapter_image.hpp"
#include "firmware/parameter_block.h"
#include "models/arch/config/layered_settings.hpp"

namespace vp_npu {
namespace {

std::string why_cache_is_in_dram(const Context& context, const Configuration& configuration) {
  if (!configuration.workload.may_cache_in_sram())
    return "audio, beams, a draft, model.placement and model.pipeline_stages need it there";
  if (!context.cache.is_kept) return "prefill.kv_cache_write is false";
  if (context.cache.needs_zeros())
    return "smart_mask and decode.kv_read_stride_bytes need one that starts as zeros";
  return fmt::format("its {} KB leave no room for tiles in {}",
                     ceil_div(context.dram[RegionId::kKvCache].bytes, kKiB),
                     describe(configuration.hardware.origins.at("sram.size_kb")));
}

// None for a timing run.
WeightSource weights_of(const Workload& workload, const Checkpoint& checkpoint) {
  if (workload.weights_seed) return seeded_weights(*workload.weights_seed);
  const bool has_adapter = find_setting(checkpoint.settings, "model.lora.rank") != nullptr;
  if (!checkpoint.weights) return {};
  const WeightSource source =
      workload.graph ? graph_file::bind_weights(workload, checkpoint) : checkpoint.weights;
  return workload.lora.rank != 0 && !has_adapter ? with_blank_adapter(source) : source;
}

WeightWriter weight_writer(const std::shared_ptr<const Compilation>& compiled,
                           const WeightSource& source, const WeightSource& draft_source) {
  return [=](const ByteSink& sink) {
    write_weights(*compiled, source, sink);
    if (!compiled->draft) return;
    const std::int64_t start = compiled->draft->context.dram[RegionId::kWeights].offset -
                               compiled->context.dram[RegionId::kWeights].offset;
    write_weights(*compiled->draft, draft_source,
                  [&](std::int64_t offset, const std::uint8_t* bytes, std::int64_t length) {
                    sink(start + offset, bytes, length);
                  });
  };
}

}  // namespace

Checkpoint open_model_for(const ConfigurationRequest& request, const std::filesystem::path& path,
                          bool approximates) {
  if (path.empty()) return {};
  return names_graph(request) ? graph_file::open_weights(path)
                              : open_checkpoint(path, approximates);
}

Configuration configure(ConfigurationRequest request, const std::string& model,
                        const Checkpoint& checkpoint, const Catalogue& catalogue) {
  if (!model.empty()) request.model = {model, checkpoint.name, checkpoint.settings};
  request.has_checkpoint = checkpoint.weights != nullptr;
  Configuration configuration = load_configuration(request, catalogue);
  configuration.notices.insert(configuration.notices.begin(), checkpoint.notices.begin(),
                               checkpoint.notices.end());
  Workload& workload = configuration.workload;
  workload.special_tokens = checkpoint.special_tokens;
  workload.special_tokens.insert(workload.special_tokens.end(), checkpoint.stop_tokens.begin(),
                                 checkpoint.stop_tokens.end());
  if (workload.speech && checkpoint.speech_tokens)
    workload.speech->tokens = *checkpoint.speech_tokens;
  return configuration;
}

ReadyContext compile_context(Configuration configuration, const Checkpoint& checkpoint,
                             const CostModel& costs, const WeightSource& draft_weights) {
  ReadyContext ready{std::move(configuration)};
  const Workload& workload = ready.configuration.workload;
  ready.compilation =
      std::make_shared<const Compilation>(compile(workload, ready.configuration.hardware, costs));
  ready.context = ready.compilation->context;
  ready.context.stop_tokens = checkpoint.stop_tokens;
  if (workload.prefers_sram_cache && !ready.context.cache.in_sram) {
    ready.configuration.notices.push_back("the KV cache is in DRAM, not in SRAM: " +
                                          why_cache_is_in_dram(ready.context, ready.configuration));
  }
  if (workload.speech && checkpoint.stop_tokens.empty())
    ready.context.stop_tokens = {workload.speech->tokens.end};
  if (const WeightSource source = weights_of(workload, checkpoint)) {
    const auto seed = workload.speculation ? workload.speculation->weights_seed : std::nullopt;
    ready.write_weights =
        weight_writer(ready.compilation, source, seed ? seeded_weights(*seed) : draft_weights);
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

}  // namespace vp_npu
