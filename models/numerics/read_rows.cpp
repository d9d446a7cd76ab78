#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"
#include "models/numerics/spans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/numerics/read_rows.cpp"
#include "models/numerics/simd/elements.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {
namespace {

template <class Format>
void decode_span(const std::uint8_t* memory, const Operand& operand, const ColumnSpan& span,
                 const RowBuffer& to, DataType unpack_type) {
  // Copies, because the compiler must assume that a vector store changes anything in memory.
  const auto [first_row, rows, cols, values, stride] = to;
  const std::int64_t count = span.count;
  const std::int64_t pitch = operand.pitch;
  const auto scale_type = static_cast<DataType>(operand.scale_type);
  const bool rounds = unpacking_rounds(static_cast<DataType>(operand.type), unpack_type);
  const bool one_by_one = rounds || span.starts_mid_byte;
  const std::uint8_t* bytes = memory + span.address + first_row * pitch;
  float* out = values + span.first;
  if (scale_type == DataType::kNone && !one_by_one) {
    for (std::int64_t row = 0; row < rows; ++row)
      decode_run<Format>(bytes + row * pitch, count, out + row * stride, Unscaled{});
    return;
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    Scaling scaling{splat(1), splat(0)};
    if (scale_type != DataType::kNone) {
      const std::int64_t address = span.scale_address + (first_row + row) * operand.scale_pitch;
      scaling = load_scaling(scale_type, memory + address, operand.zero_points != 0);
    }
    if (!one_by_one) {
      decode_run<Format>(bytes + row * pitch, count, out + row * stride, scaling);
      continue;
    }
    for (std::int64_t i = 0; i < count; ++i) {
      const float stored = load_element<Format>(bytes + row * pitch, i + span.starts_mid_byte);
      const float unpacked = rounds ? round_to(unpack_type, stored) : stored;
      out[row * stride + i] = hn::GetLane(scaling(splat(unpacked)));
    }
  }
}

void decode_rows(const std::uint8_t* memory, const Operand& operand, const RowBuffer& to,
                 DataType unpack_type) {
  with_format(static_cast<DataType>(operand.type), [&](auto format) HWY_ATTR {
    SpanWalk walk(operand, to.cols);
    for (ColumnSpan span{}; walk.next(span);)
      decode_span<decltype(format)>(memory, operand, span, to, unpack_type);
  });
}

}  // namespace
}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vp_npu {

HWY_EXPORT(decode_rows);

void read_rows(const std::uint8_t* memory, const Operand& operand, const RowBuffer& to,
               DataType unpack_type) {
  HWY_DYNAMIC_DISPATCH(decode_rows)(memory, operand, to, unpack_type);
}

}  // namespace vp_npu
#endif
