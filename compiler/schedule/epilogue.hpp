// Takes a projection's tile of sums through its segment's steps, strip by strip. The last DMA
// engine loads what the steps need and delivers the result, so that single buffers do.
#pragma once

#include "compiler/schedule/tile_access.hpp"

namespace vp_npu {

// A row of the sums holds the first part's columns, then the second's.
inline OperandOf<Expr> sums_operand(const Tiling& tiling, const Expr& address, const Expr& col) {
  return {address + col * bytes_of(DataType::kFp32), DataType::kFp32,
          tiling[BufferUse::kSums].pitch};
}

void schedule_epilogue(const Segment& segment, const Tiling& tiling, const Tile& tile,
                       const Expr& sums, OperatorScope& scope);

}  // namespace vp_npu
