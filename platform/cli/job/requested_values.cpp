#include "platform/cli/job/requested_values.hpp"

#include <fmt/core.h>

#include "compiler/workload/gemm_reader.hpp"
#include "compiler/workload/graph_keys.hpp"
#include "platform/cli/job/end_tensors.hpp"

namespace vp_npu {
namespace {

// Null if nothing asks for values.
const char* asker_of_values(const Options& options) {
  if (options.subcommand == Subcommand::kCompare) return "compare";
  if (!options.score.empty()) return "--score";
  if (options.dump) return "--dump";
  return options.top_k != 0 ? "--top-k" : nullptr;
}

void require_single_steps(const Workload& workload, const char* asker) {
  if (workload.beam_size > 1) {
    throw InputError({asker}, "it follows one sequence, and beams change places",
                     "set decode.beam_size to 1");
  }
  if (workload.speculation) {
    throw InputError({asker},
                     "it follows single steps, and speculative decoding takes several at once",
                     "--set decode.speculative.tokens=0");
  }
  if (workload.pipeline_stages > 1) {
    throw InputError({asker}, "it follows one sequence, and a pipeline has several under way",
                     "set model.pipeline_stages to 1");
  }
}

const char* how_to_get_values(const Workload& workload, const Options& options) {
  if (options.subcommand == Subcommand::kExec)
    return "give a prompt, to streams that were compiled with weights";
  if (!workload.has_tokens)
    return "give a --model with weights and --input, or --set model.weights_seed=1";
  return workload.speech
             ? "give a --model with weights and --audio, or --set model.weights_seed=1"
             : "give a --model with weights and a prompt, or --set model.weights_seed=1";
}

void check_dumped_range(const TensorSelection& dump, const Workload& workload) {
  const auto check = [](const char* what, std::optional<std::int64_t> asked, std::int64_t last) {
    if (asked <= last) return;
    throw InputError({"--dump", what, std::to_string(*asked)},
                     fmt::format("the run has no such {}", what), fmt::format("use 0 to {}", last));
  };
  check("step", dump.highest_step(), workload.max_new_tokens);
  check("layer", dump.highest_layer(), workload.model.layers - 1);
}

}  // namespace

void require_tokens(const Workload& workload, const std::string& option) {
  if (workload.is_gemm()) refuse_values_of_gemm(option);
  if (!workload.has_tokens) refuse_without_tokens(option);
}

void check_requested_values(const Job& job, const Options& options) {
  const Workload& workload = job.configuration.workload;
  const char* asker = asker_of_values(options);
  if (asker != nullptr && (options.top_k == 0 || options.dump || !workload.graph))
    require_tokens(workload, asker);
  check_input_files(job, options);
  if (asker != nullptr) {
    require_single_steps(workload, asker);
    if (options.subcommand == Subcommand::kCompare && workload.speech) {
      throw InputError({asker}, "not supported yet for whisper",
                       "run twice with --dump, and compare the two folders");
    }
    if (!job.write_weights)
      throw InputError({asker}, "a timing run computes no values",
                       how_to_get_values(workload, options));
  }
  if (options.fast && job.write_weights) {
    throw InputError({"--fast"}, "it skips work, so it cannot compute values",
                     workload.weights_seed
                         ? "leave it out, or --set model.weights_seed=null for a timing run"
                         : "leave it out, or leave out the input for a timing run");
  }
  if (options.dump) check_dumped_range(*options.dump, workload);
}

}  // namespace vp_npu
