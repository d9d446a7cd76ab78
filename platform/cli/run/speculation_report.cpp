#include "platform/cli/run/speculation_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "models/arch/config/wording.hpp"
#include "platform/soc/fast/fast_run.hpp"
#include "platform/soc/own_process.hpp"

namespace vp_npu {
namespace {

double plain_decode_ms(const SequenceOutcome& sequence, const std::vector<double>& steps_ms) {
  const auto time_of = [&](const TokenIds& tokens) {
    return std::accumulate(steps_ms.begin(), steps_ms.begin() + tokens.size(), 0.0);
  };
  if (sequence.windows.empty()) return time_of(sequence.tokens);
  double sum_ms = 0;
  for (const WindowOutcome& window : sequence.windows) sum_ms += time_of(window.tokens);
  return sum_ms;
}

// In its encoder and its prefill.
double draft_start_ms(const Result& phases) {
  double sum_ms = 0;
  for (const auto& [name, phase] : phases.items()) {
    for (const Result& op : phase["operators"]) {
      if (name != "decode" && starts_with(op["name"], kDraftPrefix))
        sum_ms += op["time_ms"].get<double>();
    }
  }
  return sum_ms;
}

}  // namespace

std::vector<double> plain_steps_ms(const Inference& inference, Hardware hardware,
                                   const Registry& registry) {
  Workload workload = inference.workload;
  workload.speculation.reset();
  workload.has_weights = hardware.moves_data = false;
  if (workload.speech) workload.speech->seconds = 1.0 / kSampleRate;  // every window is alike
  Inference plain{inference.context, workload, inference.prompt};
  plain.stop_tokens.assign(inference.stop_tokens.size(), UINT32_MAX);
  plain.is_sampled = obstacle_to_sampling(plain.context, workload) == nullptr;
  return figures_from_own_process([&] {
    const InferenceOutcome outcome = run_inference(plain, hardware, registry);
    std::vector<double> steps_ms;
    if (outcome.fault) return steps_ms;
    for (const Picoseconds time : outcome.phases.back().step_times) steps_ms.push_back(to_ms(time));
    return steps_ms;
  });
}

void add_speculation(const InferenceOutcome& outcome, const std::vector<double>& plain_ms,
                     Result& result) {
  Verification sum;
  std::int64_t rejected = 0;
  for (const Verification& round : outcome.verifications) {
    sum.proposed += round.proposed;
    sum.accepted += round.accepted;
    rejected += round.met_rejection ? 1 : 0;
  }
  const auto passes = static_cast<double>(outcome.verifications.size());
  const auto judged = static_cast<double>(sum.accepted + rejected);
  Result report{{"passes", outcome.verifications.size()},
                {"proposed", sum.proposed},
                {"accepted", sum.accepted},
                {"acceptance_rate", judged == 0 ? Result() : Result(sum.accepted / judged)},
                {"tokens_per_pass", 1 + sum.accepted / passes}};
  if (!plain_ms.empty()) {
    const double decode_ms = result["phases"]["decode"]["time_ms"];
    const double total_ms = result["total_ms"];
    const double without_ms = plain_decode_ms(outcome.sequences.front(), plain_ms);
    const double whole_ms = total_ms - decode_ms - draft_start_ms(result["phases"]) + without_ms;
    report.update({{"plain_decode_ms", without_ms},
                   {"decode_speedup", without_ms / decode_ms},
                   {"plain_total_ms", whole_ms},
                   {"total_speedup", whole_ms / total_ms}});
  }
  result["speculation"] = report;
}

}  // namespace vp_npu
