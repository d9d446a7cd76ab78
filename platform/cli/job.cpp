#include "platform/cli/job.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/checkpoint/checkpoint.hpp"
#include "firmware/parameter_block.h"
#include "models/common/registry.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

std::string family_of(const Checkpoint& checkpoint) {
  for (const Setting& setting : checkpoint.settings) {
    if (setting.key == "model.architecture" && setting.value)
      return std::get<std::string>(*setting.value);
  }
  return "llama";
}

// A GGUF file holds its tokenizer. Any other file has it in its folder.
fs::path tokenizer_place(const fs::path& model) {
  const bool is_part = model.extension() == ".json" || model.extension() == ".safetensors";
  return is_part ? fs::absolute(model).parent_path() : model;
}

// Computing on a made-up prompt would take long and tell nothing.
void drop_unused_weights(const Options& options, Checkpoint& checkpoint) {
  if (!checkpoint.weights || options.has_input() || options.subcommand != Subcommand::kRun) return;
  checkpoint.weights = nullptr;
  checkpoint.notices.emplace_back(
      "without --prompt, --prompt-ids or --score, the run is timing only");
}

TokenIds stop_tokens_of(Job& job) {
  const Workload& workload = job.configuration.workload;
  if (!workload.until_eos || workload.max_new_tokens == 0) return {};
  TokenIds tokens = job.input.chat_stop_tokens;
  for (const std::uint32_t token : job.context.stop_tokens) {
    if (std::count(tokens.begin(), tokens.end(), token) == 0) tokens.push_back(token);
  }
  if (workload.eos_token) tokens.assign(1, *workload.eos_token);

  Notices& notices = job.configuration.notices;
  if (tokens.size() > VP_NPU_MAX_STOP_TOKENS) {
    tokens.resize(VP_NPU_MAX_STOP_TOKENS);
    notices.push_back(fmt::format("only the model's first {} stop tokens count", tokens.size()));
  }
  if (!job.write_weights) {
    // As many comparisons as with weights, none of which the run's token 0 can meet.
    std::fill(tokens.begin(), tokens.end(), UINT32_MAX);
  } else if (tokens.empty()) {
    notices.emplace_back("the model names no end-of-text token; decode.eos_token gives one");
  }
  return tokens;
}

}  // namespace

Job compile_job(const Options& options, const Registry& registry) {
  Checkpoint checkpoint = options.model.empty() ? Checkpoint{} : open_checkpoint(options.model);
  drop_unused_weights(options, checkpoint);
  Job job{{}, read_input(options, tokenizer_place(options.model), family_of(checkpoint))};

  ConfigurationRequest request = request_for(job.input, options);
  if (!options.model.empty()) request.model = {options.model, checkpoint.name, checkpoint.settings};
  request.has_checkpoint = checkpoint.weights != nullptr;
  Configuration& configuration = job.configuration;
  configuration = load_configuration(request, registry.catalogue());
  configuration.notices.insert(configuration.notices.begin(), checkpoint.notices.begin(),
                               checkpoint.notices.end());
  complete_input(job.input, options, configuration);

  const Workload& workload = configuration.workload;
  job.compilation = std::make_shared<const Compilation>(
      compile(workload, configuration.hardware, registry.cost_model(configuration.hardware)));
  job.context = job.compilation->context;
  job.context.stop_tokens = checkpoint.stop_tokens;
  if (workload.weights_seed) checkpoint.weights = seeded_weights(*workload.weights_seed);
  if (checkpoint.weights) {
    job.write_weights = [compiled = job.compilation,
                         source = checkpoint.weights](const ByteSink& sink) {
      write_weight_image(compiled->graph, compiled->weights, source, sink);
    };
  }
  return job;
}

void check_requested_values(const Job& job, const Options& options) {
  const char* asker = options.subcommand == Subcommand::kCompare ? "compare"
                      : !options.score.empty()                   ? "--score"
                      : options.top_k != 0                       ? "--top-k"
                      : options.dump                             ? "--dump"
                                                                 : nullptr;
  if (asker != nullptr && !job.write_weights) {
    throw InputError({asker}, "a timing run computes no values",
                     "give a --model with weights and a prompt, or --set model.weights_seed=1");
  }
  if (!options.dump) return;
  const Workload& workload = job.configuration.workload;
  const auto check = [](const char* what, std::optional<std::int64_t> asked, std::int64_t last) {
    if (asked <= last) return;
    throw InputError({"--dump", what, std::to_string(*asked)},
                     fmt::format("the run has no such {}", what), fmt::format("use 0 to {}", last));
  };
  check("step", options.dump->highest_step(), workload.max_new_tokens);
  check("layer", options.dump->highest_layer(), workload.model.layers - 1);
}

Inference inference_of(Job& job, const Options& options) {
  const Workload& workload = job.configuration.workload;
  Inference inference{job.context, workload, job.input.tokens, job.write_weights};
  inference.stop_tokens = stop_tokens_of(job);
  if (!options.score.empty())
    inference.scored_windows = scored_windows(job.input, workload.prompt_tokens);
  return inference;
}

}  // namespace vp_npu
