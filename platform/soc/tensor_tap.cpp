#include "platform/soc/tensor_tap.hpp"

#include <algorithm>
#include <utility>

#include "compiler/memory/cache_layout.hpp"
#include "firmware/parameter_block.h"
#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"
#include "platform/soc/smart_mask_tensors.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kFirstOperator = 1;

Tensor blank(std::int64_t rows, std::int64_t cols) {
  return {rows, cols, std::vector<float>(rows * cols)};
}

}  // namespace

TensorTap::TensorTap(const ContextMemory& memory, TensorSink sink)
    : memory_(memory), sink_(std::move(sink)) {}

void TensorTap::launch_started(const Launch& launch, Picoseconds /*time*/) {
  phase_ = nullptr;  // for a draft's launch, or one that verifies
  for (const CompiledPhase& phase : memory_.context().phases) {
    if (phase.name == launch.entry) phase_ = &phase;
  }
  decodes_ = launch.entry == "decode";
  start_ = memory_.sequence_field(VP_NPU_SEQUENCE_POSITION);
  length_ = memory_.sequence_field(VP_NPU_SEQUENCE_LENGTH);
  const auto is_zero = [&](std::int64_t parameter) {
    return decode_int32(memory_.read(RegionId::kParameters, parameter, 4).data()) == 0;
  };
  follows_launch_ = decodes_ || (phase_ != nullptr && is_zero(VP_NPU_PARAM_SEQUENCE_INDEX) &&
                                 is_zero(VP_NPU_PARAM_DETECTS_LANGUAGE));
  operator_id_ = 0;
}

// A call may be the last operator, and leave the logits.
void TensorTap::launch_finished(bool faulted, std::int64_t /*instructions*/, Picoseconds /*time*/) {
  if (!faulted && follows_launch_) close_operator();
}

void TensorTap::command_started(const Execution& execution, const SequencerState& /*state*/) {
  const Command& command = *execution.command;
  if (command.instruction->queue != kVectorQueue || !follows_launch_) return;
  // Between operators the other cores may still be at work.
  const std::int64_t id = command.instruction->operator_id;
  if (execution.core == 0 && id != 0 && id != operator_id_) {
    close_operator();
    operator_id_ = id;
    scope_ = command.scope;
    open_operator();
  }
  if (mask_) mask_->add(command);
}

TensorTap::Pass TensorTap::pass() const {
  if (decodes_) return {scope_.step + 1, 0, 1, start_ + scope_.step, start_ + scope_.step + 1};
  // The head follows the last chunk.
  const std::int64_t chunk = scope_.step < 0 ? (length_ - 1) / phase_->pass_tokens : scope_.step;
  const std::int64_t first = chunk * phase_->pass_tokens;
  return {0, first, std::min(phase_->pass_tokens, length_ - first), start_ + first,
          start_ + length_};
}

TensorId TensorTap::id_of(const std::string& name) const {
  TensorId id{pass().step, std::nullopt, name};
  if (scope_.layer >= 0) id.layer = scope_.layer;
  return id;
}

void TensorTap::open_operator() {
  mask_.reset();
  for (const Tap& tap : phase_->taps) {
    if (tap.operator_id != operator_id_ || tap.place != Tap::Place::kMask) continue;
    const Pass now = pass();
    if (sink_.wants(id_of(tap.name))) mask_.emplace(now.tokens, now.step_end, tap.pitch);
  }
}

void TensorTap::close_operator() {
  if (operator_id_ == kFirstOperator && phase_->name != "encoder") take_inputs();
  for (const Tap& tap : phase_->taps) {
    if (tap.operator_id == operator_id_ && sink_.wants(id_of(tap.name))) take(tap);
  }
}

void TensorTap::take_inputs() const {
  const Pass now = pass();
  Tensor column = blank(now.tokens, 1);
  if (const TensorId id = id_of("token"); sink_.wants(id)) {
    const std::int64_t word = bytes_of(DataType::kInt32);
    const Bytes ids =
        decodes_
            ? memory_.read(RegionId::kParameters, field_of(0, VP_NPU_SEQUENCE_NEXT_TOKEN), word)
            : memory_.read(RegionId::kPrompt, now.first * word, now.tokens * word);
    decode_elements(DataType::kInt32, ids.data(), now.tokens, column.values.data());
    sink_.take(id, column);
  }
  if (const TensorId id = id_of("position"); sink_.wants(id)) {
    for (std::int64_t row = 0; row < now.tokens; ++row)
      column.values[row] = static_cast<float>(now.position + row);
    sink_.take(id, column);
  }
}

void TensorTap::take(const Tap& tap) const {
  const Pass now = pass();
  const TensorId id = id_of(tap.name);
  const bool is_last_chunk = now.position + now.tokens == now.step_end;
  const SmartMaskTensors smart_mask{memory_, phase_->pass_tokens, scope_.layer};
  if (tap.place == Tap::Place::kMask) {
    if (mask_) sink_.take(id, mask_->mask());
  } else if (tap.place == Tap::Place::kStoredMask) {
    sink_.take(id, smart_mask.mask(tap, now.position, now.tokens, now.step_end));
  } else if (tap.place == Tap::Place::kKeys || tap.place == Tap::Place::kValues) {
    if (!is_last_chunk) return;
    sink_.take(id, memory_.context().cache.is_smart_mask()
                       ? smart_mask.cache(tap, now.position, now.step_end)
                       : read_cache(tap));
  } else if (tap.stage < Stage::kOutput) {
    sink_.take(id, read_rows(tap, 0, tap.rows != 0 ? tap.rows : now.tokens));
  } else if (is_last_chunk) {
    sink_.take(id, read_rows(tap, tap.stage == Stage::kOutput ? now.tokens - 1 : 0, 1));
  }
}

Tensor TensorTap::read_rows(const Tap& tap, std::int64_t first, std::int64_t rows) const {
  const Operand stored = tap.format.operand<std::int64_t>(0, tap.pitch);
  Tensor tensor = blank(rows, tap.cols);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t core = tap.core_rows == 0 ? 0 : (first + row) / tap.core_rows;
    const std::int64_t offset = tap.offset + (first + row - core * tap.core_rows) * tap.pitch;
    const std::int64_t length = tap.format.bytes(tap.cols);
    const Bytes bytes = tap.place == Tap::Place::kSram
                            ? memory_.read_sram(offset, length, core)
                            : memory_.read(RegionId::kActivations, offset, length);
    read_row(bytes.data(), stored, 0, tap.cols, &tensor.values[row * tap.cols]);
  }
  return tensor;
}

Tensor TensorTap::read_cache(const Tap& tap) const {
  const CacheShape& shape = memory_.context().cache;
  const CacheLayout layout(shape);
  const std::int64_t start = tap.offset + scope_.layer * layout.layer_stride +
                             (tap.place == Tap::Place::kValues ? layout.values_offset : 0);
  const Operand stored = shape.format.operand<std::int64_t>(0, layout.position_stride);
  Tensor tensor = blank(pass().step_end, tap.cols);
  for (std::int64_t head = 0; head < shape.heads; ++head) {
    const Bytes bytes =
        memory_.read_cache(start + head * layout.head_stride, tensor.rows * layout.position_stride);
    for (std::int64_t row = 0; row < tensor.rows; ++row) {
      read_row(bytes.data(), stored, row, shape.head_dim,
               &tensor.values[row * tap.cols + head * shape.head_dim]);
    }
  }
  return tensor;
}

}  // namespace vp_npu
