#include "platform/soc/inference.hpp"

#include <deque>
#include <exception>
#include <utility>

#include "firmware/parameter_block.h"
#include "platform/soc/firmware.hpp"
#include "platform/soc/guided_phases.hpp"
#include "platform/soc/helper.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu {
namespace {

// Replaces each token that the NPU has chosen, before the next step reads it.
class TokenForcer : public Listener {
 public:
  TokenForcer(const ContextMemory& memory, const TokenIds& tokens)
      : memory_(memory), tokens_(tokens) {}

  void launch_started(const Launch& launch, Picoseconds /*time*/) override {
    decodes_ = launch.entry == "decode";
    if (decodes_) force(0);
  }

  void core_drained(int core, const Scope& scope, Picoseconds /*time*/) override {
    if (core == 0 && decodes_ && scope.step >= 0) force(scope.step + 1);
  }

 private:
  void force(std::size_t step) const {
    if (step < tokens_.size())
      memory_.set_sequence_field(VP_NPU_SEQUENCE_NEXT_TOKEN, tokens_[step]);
  }

  const ContextMemory& memory_;
  const TokenIds& tokens_;
  bool decodes_ = false;
};

// A sink runs in an engine's thread, and an exception that left it would lose its type.
TensorSink reporting_to(Host& host, const TensorSink& sink) {
  return {sink.wants, [&host, &sink](const TensorId& id, const Tensor& tensor) {
            try {
              sink.take(id, tensor);
            } catch (const std::exception&) {
              host.abandon(std::current_exception());
            }
          }};
}

}  // namespace

InferenceOutcome run_inference(const Inference& inference, const Hardware& hardware,
                               const Registry& registry) {
  check_traffic_range(hardware, inference.context.dram.bytes());
  Soc soc("soc", hardware, registry, !inference.context.gpu_phases.empty(),
          !inference.context.host_phases.empty());
  if (inference.listeners_may_wait) soc.npu().keep_a_thread_per_engine();
  const ContextMemory memory(soc, inference.context);
  Probe& probe = soc.npu().probe();
  Statistics statistics(probe, hardware);
  probe.attach(statistics);
  std::deque<TensorTap> taps;
  for (const TensorSink& sink : inference.tensor_sinks)
    probe.attach(taps.emplace_back(memory, reporting_to(soc.host(), sink)));
  TokenForcer forcer(memory, inference.forced_tokens);
  if (!inference.forced_tokens.empty()) probe.attach(forcer);
  for (Listener* listener : inference.listeners) probe.attach(*listener);
  for (Helper* helper : {soc.gpu(), soc.host_executor()}) {
    if (helper == nullptr || inference.gpu_monitor == nullptr) continue;
    helper->share_writes_with(probe);
    helper->executor().probe().attach(*inference.gpu_monitor);
  }

  InferenceOutcome outcome;
  soc.host().run([&] { run_firmware(inference, soc, memory, statistics, outcome); });
  if (inference.is_sampled) return outcome;
  outcome.phases = statistics.phases();
  outcome.power = statistics.power();
  if (soc.gpu() != nullptr) outcome.gpu_work = soc.gpu()->take_work();
  if (soc.host_executor() != nullptr) outcome.host_work = soc.host_executor()->take_work();
  if (inference.workload.is_guided()) gather_phases(outcome);
  return outcome;
}

TensorSink logits_sink(std::function<void(const std::vector<float>&)> take) {
  return {[](const TensorId& id) { return id.name == "logits"; },
          [take = std::move(take)](const TensorId& /*id*/, const Tensor& logits) {
            take(logits.values);
          }};
}

}  // namespace vp_npu
