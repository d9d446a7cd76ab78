// How a constant lies in DRAM.
//
// Its columns are cut into panels, and a panel holds all rows one after another, so that any range
// of output channels is one long run. Columns that fill no whole panel form a narrower last one.
// A row of a panel is its groups' scales, then its packed values. Scales of whole rows follow the
// last panel.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace vp_npu {

constexpr std::int64_t kAlignment = 64;  // of everything that the compiler places

// Panels of one width.
struct Panels {
  std::int64_t count;
  std::int64_t first_col;
  std::int64_t cols;         // of each
  std::int64_t scale_bytes;  // at the start of each row
  std::int64_t row_bytes;
  std::int64_t offset;  // in the matrix
  std::int64_t pitch;   // from one panel to the next
};

struct MatrixLayout {
  std::vector<Panels> panels;  // the whole ones, then the narrow one; either may be missing
  bool has_row_scales = false;
  std::int64_t row_scales_offset = 0;
  std::int64_t bytes = 0;

  // Of one row, over all panels.
  std::int64_t row_bytes() const;
};

MatrixLayout lay_out(const Constant& constant, std::int64_t mac_rows);

}  // namespace vp_npu
