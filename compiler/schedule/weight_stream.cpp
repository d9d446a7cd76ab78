#include "compiler/schedule/weight_stream.hpp"

namespace vp_npu {

void WeightStream::load(const StreamTile& tile, const Expr& address) {
  const auto lanes = static_cast<std::int64_t>(lanes_.size());
  program_.scope([&] {
    Expr first = 0;
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      const Expr end =
          lane + 1 == lanes ? tile.rows : program_.divide(tile.rows * (lane + 1), lanes);
      const Expr skipped = first * tile.row_bytes;
      program_.transfer(Opcode::kLoad, lanes_[lane],
                        {(end - first) * tile.row_bytes,
                         tile.runs,
                         1,
                         {tile.source + skipped, tile.source_pitch},
                         {address + skipped, tile.slot_pitch}});
      first = end;
    }
  });
}

}  // namespace vp_npu
