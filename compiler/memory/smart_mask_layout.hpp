// One head's keys or values under smart_mask, in a phase whose passes have `pass_tokens`:
//   keys [head_dim][positions] or values [positions][head_dim]
//   [positions] scales, each with its zero point, if the elements are integers
//   a word that says which pitch the keys have
#pragma once

#include "compiler/memory/cache_layout.hpp"

namespace vp_npu {

constexpr std::int64_t kAttend = 65535;  // in the mask; 0 blocks

struct SmartMaskLayout : CacheLayout {
  std::int64_t positions;
  std::int64_t element_bytes;
  std::int64_t scale_bytes;
  std::int64_t key_pitch;
  std::int64_t value_pitch;
  std::int64_t scales_offset;   // the same in both phases, so only the keys ever move
  std::int64_t widened_offset;  // the word is 1 for decode's pitch, and 0 for prefill's

  SmartMaskLayout(const CacheShape& shape, std::int64_t pass_tokens)
      : CacheLayout(shape),
        positions(shape.positions - pass_tokens),
        element_bytes(bytes_of(shape.format.type)),
        scale_bytes(shape.format.lead_bytes()),
        key_pitch(positions * element_bytes),
        value_pitch(shape.head_dim * element_bytes),
        scales_offset(round_up((shape.positions - 1) * value_pitch, kAlignment)),
        widened_offset(head_stride - kAlignment) {}
};

// Elements whose scales lie in an array of their own: one for each column, or else for each row.
template <class V>
OperandOf<V> with_scale_array(const RowFormat& format, const V& address, std::int64_t pitch,
                              const V& scales, bool by_column) {
  OperandOf<V> operand{address, static_cast<std::int64_t>(format.type), pitch};
  if (format.block_cols == 0) return operand;
  operand.scales = scales;
  operand.scale_type = static_cast<std::int64_t>(format.scale_type());
  operand.scale_pitch = by_column ? 0 : format.lead_bytes();
  operand.group = by_column ? 1 : 0;
  operand.zero_points = format.zero_points ? 1 : 0;
  return operand;
}

}  // namespace vp_npu
