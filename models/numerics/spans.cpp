#include "models/numerics/spans.hpp"

#include <algorithm>

namespace vp_npu {

void find_spans(const Operand& operand, std::int64_t cols, std::vector<Span>& spans) {
  const bool grouped = operand.scale_type != 0 && operand.group != 0;
  const std::int64_t width = operand.block_cols == 0 ? cols : operand.block_cols;
  const std::int64_t group = grouped ? operand.group : width;
  const std::int64_t bits = bits_of(static_cast<DataType>(operand.type));
  const std::int64_t scale_bytes =
      bytes_of(static_cast<DataType>(operand.scale_type), operand.zero_points != 0 ? 2 : 1);
  spans.clear();
  for (std::int64_t first = 0, offset = 0; first < cols; first += width) {
    const std::int64_t count = std::min(width, cols - first);
    std::int64_t scale_address = operand.scales + (grouped ? offset : 0);
    for (std::int64_t done = 0; done < count; done += group, scale_address += scale_bytes) {
      spans.push_back({first + done, std::min(group, count - done),
                       operand.address + offset + done * bits / 8, scale_address,
                       done * bits % 8 != 0});
    }
    offset += operand.block_pitch;
  }
}

}  // namespace vp_npu
