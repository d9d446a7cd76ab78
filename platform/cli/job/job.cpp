#include "platform/cli/job/job.hpp"

#include <fmt/core.h>

#include "compiler/checkpoint/checkpoint.hpp"
#include "models/common/registry.hpp"
#include "platform/cli/job/end_tensors.hpp"
#include "platform/cli/job/requested_values.hpp"
#include "platform/cli/job/tokenizer_match.hpp"
#include "platform/soc/fast/fast_run.hpp"

namespace vp_npu {
namespace {

std::string family_of(const Checkpoint& checkpoint) {
  for (const Setting& setting : checkpoint.settings) {
    if (setting.key == "model.architecture" && setting.value)
      return std::get<std::string>(*setting.value);
  }
  return "llama";
}

// Two vocabularies of one size may still give their ids other meanings.
void check_draft_tokenizer(const Options& options, const Input& input, std::int64_t vocab_size) {
  const std::optional<Tokenizer>& own = input.own_tokenizer ? input.own_tokenizer : input.tokenizer;
  const std::filesystem::path place = tokenizer_place(options.draft);
  if (!own || !Tokenizer::exists_in(place)) return;
  if (const auto mismatch = tokenizer_mismatch(Tokenizer(place), own, vocab_size)) {
    throw InputError({place}, "the draft has another vocabulary: " + *mismatch,
                     "use a draft of the same family");
  }
}

// These exist only between operators that fusion joins.
bool wants_unfused_tensors(const Options& options, const Workload& workload) {
  if (!options.dump) return options.subcommand == Subcommand::kCompare;
  const std::int64_t step = options.dump->highest_step().value_or(0);
  const std::int64_t layer =
      options.dump->highest_layer().value_or(workload.layer_runs.front().first);
  for (const char* name : {"attention_norm", "qkv", "o_proj", "ffn_norm", "down_proj"}) {
    if (options.dump->contains({step, layer, name})) return true;
  }
  return options.dump->contains({step, std::nullopt, "final_norm"});
}

// Unless the user has chosen.
Configuration configure_for_dumps(ConfigurationRequest request, const Options& options,
                                  const Checkpoint& checkpoint, const Registry& registry) {
  Configuration configuration = configure(request, options.model, checkpoint, registry.catalogue());
  const Workload& workload = configuration.workload;
  if (workload.gpu_layers.value_or(0) != 0 &&
      (options.dump || options.subcommand == Subcommand::kCompare)) {
    throw InputError(workload.origins.at("model.gpu_layers"), "the GPU's tensors cannot be read",
                     "set it to 0 for --dump and compare");
  }
  if (!workload.fuses || workload.origins.at("compiler.fusion").source == kSetSource ||
      !wants_unfused_tensors(options, workload)) {
    return configuration;
  }
  request.input.push_back(
      {"compiler.fusion", false, {"--dump", "compiler.fusion", "false"}, Layer::kPrompt});
  configuration = configure(request, options.model, checkpoint, registry.catalogue());
  configuration.notices.emplace_back("fusion is off, so that the tensors between operators exist");
  return configuration;
}

}  // namespace

Job compile_job(const Options& options, const Registry& registry) {
  Checkpoint checkpoint = open_model_for(options.request, options.model, options.approximates);
  if (!options.adapter.empty()) attach_adapter(checkpoint, options.adapter);
  const Checkpoint draft = open_model_for({}, options.draft, options.approximates);
  const bool has_own_weights = checkpoint.weights != nullptr;
  if (!options.has_input() && options.subcommand == Subcommand::kRun) checkpoint.weights = nullptr;
  // Or the user would be sent for a tokenizer first.
  if (options.reads_text() && options.tokenizer.empty() &&
      (options.model.empty() || !checkpoint.path.empty())) {
    require_tokens(configure(options.request, "", {}, registry.catalogue()).workload,
                   source_of(options));
  }
  Input input = read_input(options, tokenizer_place(options.model), family_of(checkpoint));
  if (input.tokenizer) checkpoint.special_tokens = input.tokenizer->special_tokens();
  ConfigurationRequest request = request_for(input, options);
  if (!options.draft.empty()) {
    request.draft = {options.draft, draft.name, draft.settings};
    request.has_draft_checkpoint = draft.weights != nullptr;
  }
  Configuration configuration = configure_for_dumps(request, options, checkpoint, registry);
  if (configuration.workload.speculation && !options.draft.empty()) {
    check_draft_tokenizer(options, input, configuration.workload.model.vocab_size);
    configuration.notices.insert(configuration.notices.end(), draft.notices.begin(),
                                 draft.notices.end());
  }
  if (has_own_weights && configuration.workload.weights_seed) {
    configuration.notices.emplace_back(
        "model.weights_seed replaces the checkpoint's weights with random ones");
  } else if (has_own_weights && !checkpoint.weights) {
    configuration.notices.emplace_back(no_input_notice(configuration.workload));
  }
  if ((options.dump || options.subcommand == Subcommand::kCompare) &&
      !configuration.workload.placement.empty()) {
    configuration.notices.emplace_back(
        "the tensors of layers' operators that model.placement moves cannot be seen");
  }
  complete_input(input, options, configuration);
  return {compile_context(configuration, checkpoint, registry.cost_model(configuration.hardware),
                          draft.weights),
          input};
}

Inference inference_of(Job& job, const Options& options) {
  const Workload& workload = job.configuration.workload;
  Inference inference{job.context, workload, job.input.texts.front(), job.write_weights};
  inference.further_prompts.assign(job.input.texts.begin() + 1, job.input.texts.end());
  inference.audio = job.input.audio;
  if (job.write_weights && options.subcommand != Subcommand::kCompile)
    inference.inputs = read_input_tensors(job, options);
  inference.stop_tokens = stop_tokens_of(job, job.input.chat_stop_tokens);
  if (!options.score.empty())
    inference.scored_windows = scored_windows(job.input, workload.prompt_tokens);
  const char* obstacle = options.fast ? obstacle_to_sampling(job.context, workload) : nullptr;
  if (obstacle != nullptr)
    job.configuration.notices.push_back(std::string("--fast simulates everything: ") + obstacle);
  inference.is_sampled = options.fast && obstacle == nullptr;
  return inference;
}

}  // namespace vp_npu
