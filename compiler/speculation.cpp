#include "compiler/speculation.hpp"

#include <algorithm>
#include <utility>

#include "compiler/memory/dram_plan.hpp"

namespace vp_npu {

Phase verify_phase(const Workload& workload) {
  const std::int64_t rows = workload.is_draft ? 2 : workload.speculation->tokens + 1;
  const std::int64_t pass = std::min(rows, workload.context_len);
  return {PhaseKind::kVerify,
          workload.decode_policy,
          workload.prompt_tokens,
          round_up(workload.max_new_tokens, pass),
          pass,
          1,
          workload.cores};
}

void add_draft(Compilation draft, const Workload& workload, Compilation& main) {
  join_draft(main.context, draft.context);
  const Speculation& speculation = *workload.speculation;
  const double passes = std::max(1.0, workload.max_new_tokens / speculation.tokens_per_pass());
  const std::vector<CompiledPhase>& drafts = draft.context.phases;
  for (std::size_t index = 0; index + 1 < drafts.size(); ++index)
    *main.context.phases[index].estimate_ms += *drafts[index].estimate_ms;
  main.context.phases.back().estimate_ms =
      passes *
      (*main.context.verify_phases.front().estimate_ms / verify_phase(workload).head_runs() +
       *drafts.back().estimate_ms * speculation.tokens / workload.max_new_tokens);
  main.context.draft = std::make_shared<const Context>(draft.context);
  main.draft = std::make_shared<const Compilation>(std::move(draft));
}

}  // namespace vp_npu
