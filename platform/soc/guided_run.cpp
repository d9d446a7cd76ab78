#include "platform/soc/guided_run.hpp"

#include "compiler/workload/draft_section.hpp"
#include "platform/soc/guided_decoding.hpp"
#include "platform/soc/transcription.hpp"

namespace vp_npu {
namespace {

void guide(Launcher& launcher) {
  if (launcher.workload.speech) return transcribe(launcher);
  std::vector<TokenIds> prompts;
  prompts.reserve(launcher.workload.batch);
  for (std::int64_t stream = 0; stream < launcher.workload.batch; ++stream)
    prompts.push_back(launcher.inference.prompt_of(stream));
  launcher.outcome.sequences = continue_prompts(launcher, prompts, launcher.inference.on_token);
}

}  // namespace

void run_guided(Launcher launcher) {
  if (!launcher.workload.speculation) return guide(launcher);
  const Workload workload = draft_workload(launcher.workload);
  const Inference inference{*launcher.inference.context.draft, workload};
  const ContextMemory memory(launcher.soc(), inference.context);
  Launcher draft(launcher, inference, memory);
  launcher.draft = &draft;
  guide(launcher);
}

}  // namespace vp_npu
