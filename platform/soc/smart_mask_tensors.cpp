#include "platform/soc/smart_mask_tensors.hpp"

#include <algorithm>

#include "compiler/memory/smart_mask_layout.hpp"
#include "models/numerics/operand_rows.hpp"

namespace vp_npu {

Tensor SmartMaskTensors::cache(const Tap& tap, std::int64_t position,
                               std::int64_t positions) const {
  const CacheShape& shape = memory.context().cache;
  const SmartMaskLayout layout(shape, pass_tokens);
  const bool are_keys = tap.place == Tap::Place::kKeys;
  const std::int64_t start = layer * layout.layer_stride + (are_keys ? 0 : layout.values_offset);
  const Operand stored = with_scale_array<std::int64_t>(
      shape.format, 0, are_keys ? layout.key_pitch : layout.value_pitch, layout.scales_offset,
      /*by_column=*/are_keys);
  const std::int64_t cached = std::min(positions, layout.positions);

  Tensor tensor{positions, tap.cols, std::vector<float>(positions * tap.cols)};
  std::vector<float> by_position(cached);
  for (std::int64_t head = 0; head < shape.heads; ++head) {
    const Bytes bytes =
        memory.read(RegionId::kKvCache, start + head * layout.head_stride, layout.head_stride);
    float* const first = &tensor.values[head * shape.head_dim];
    for (std::int64_t row = 0; !are_keys && row < cached; ++row)
      read_row(bytes.data(), stored, row, shape.head_dim, first + row * tap.cols);
    for (std::int64_t col = 0; are_keys && col < shape.head_dim; ++col) {
      read_row(bytes.data(), stored, col, cached, by_position.data());
      for (std::int64_t row = 0; row < cached; ++row)
        first[row * tap.cols + col] = by_position[row];
    }
  }
  for (std::int64_t row = std::max(cached, position); row < positions; ++row) {
    const Bytes bytes =
        memory.read(RegionId::kActivations, tap.offset + (row - position) * tap.pitch, tap.pitch);
    read_row(bytes.data(), tap.format.operand(), 0, tap.cols, &tensor.values[row * tap.cols]);
  }
  return tensor;
}

Tensor SmartMaskTensors::mask(const Tap& tap, std::int64_t position, std::int64_t tokens,
                              std::int64_t positions) const {
  const bool is_windowed = tap.full_every != 0 && (layer + 1) % tap.full_every != 0;
  const Bytes bytes = memory.read(
      RegionId::kActivations, is_windowed ? tap.windowed_offset : tap.offset, tokens * tap.pitch);
  const std::int64_t cache_cols = tap.cols - pass_tokens;

  Tensor tensor{tokens, positions, std::vector<float>(tokens * positions)};
  std::vector<float> stored(tap.cols);
  for (std::int64_t row = 0; row < tokens; ++row) {
    read_row(bytes.data(), tap.format.operand<std::int64_t>(0, tap.pitch), row, tap.cols,
             stored.data());
    for (std::int64_t col = 0; col < tap.cols; ++col) {
      const std::int64_t seen = col < cache_cols ? col : position + col - cache_cols;
      if (stored[col] != 0 && seen < positions) tensor.values[row * positions + seen] = 1;
    }
  }
  return tensor;
}

}  // namespace vp_npu
