// Reads tensors out of the simulated memories, between the operator that writes each and the next.
#pragma once

#include <functional>
#include <optional>

#include "models/probe/listener.hpp"
#include "platform/soc/context_memory.hpp"
#include "platform/soc/mask_recorder.hpp"

namespace vp_npu {

struct TensorSink {
  std::function<bool(const TensorId&)> wants;
  std::function<void(const TensorId&, const Tensor&)> take;  // a prefill's rows come by chunk
};

// Every operator starts and ends on the vector queue, so one is complete when the first core's
// turns to another. Of a batch, the tap follows the first sequence.
class TensorTap : public Listener {
 public:
  TensorTap(const ContextMemory& memory, TensorSink sink);

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_started(const Execution& execution, const SequencerState& state) override;

 private:
  // The tokens that are going through the graph.
  struct Pass {
    std::int64_t step;
    std::int64_t first;  // in the step
    std::int64_t tokens;
    std::int64_t position;
    std::int64_t step_end;  // the positions in use after the step
  };

  Pass pass() const;
  TensorId id_of(const std::string& name) const;
  void open_operator();
  void close_operator();
  void take_inputs() const;
  void take(const Tap& tap) const;
  Tensor read_rows(const Tap& tap, std::int64_t first, std::int64_t rows) const;
  Tensor read_cache(const Tap& tap) const;

  const ContextMemory& memory_;
  TensorSink sink_;
  const CompiledPhase* phase_ = nullptr;
  bool decodes_ = false;
  bool follows_launch_ = true;
  std::int64_t start_ = 0;
  std::int64_t length_ = 0;
  std::int64_t operator_id_ = 0;
  Scope scope_;
  std::optional<MaskRecorder> mask_;
};

}  // namespace vp_npu
