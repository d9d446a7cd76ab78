// A context that is ready to simulate, and its input. Bad input is an InputError.
#pragma once

#include "compiler/artefacts/ready_context.hpp"
#include "compiler/compiler.hpp"
#include "platform/cli/job/input.hpp"
#include "platform/soc/inference.hpp"

namespace vp_npu {

// Computing on a made-up prompt would take long and tell nothing.
inline const char* no_input_notice(const Workload& workload) {
  if (!workload.has_tokens) return "without --input, the run is timing only";
  return workload.speech ? "without --audio, the run is timing only"
                         : "without --prompt, --prompt-ids or --score, the run is timing only";
}

struct Job : ReadyContext {
  Input input;
};

// Reads the model, the input and the workload, and compiles them.
Job compile_job(const Options& options, const Registry& registry);

// The inference, without listeners. It refers to the job, and may add to its notices.
Inference inference_of(Job& job, const Options& options);

}  // namespace vp_npu
