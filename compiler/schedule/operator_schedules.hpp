// For each kind of operator: the commands that run it with a given tiling.
#pragma once

#include "compiler/schedule/tile_access.hpp"

namespace vp_npu {

void schedule(const Embedding& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const Projection& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const Rowwise& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const Attention& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const Sampling& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const MaskWrite& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const MaskedAttention& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const CacheAppend& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const KeyRearrangement& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const CacheReorder& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const Call& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const RangeLimit& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const Routing& op, const Tiling& tiling, OperatorScope& scope);
void schedule(const Mixture& op, const Tiling& tiling, OperatorScope& scope);

// Rows of weights that were brought into SRAM as they are stored.
inline OperandOf<Expr> stored_rows(const Expr& address, const WeightFormat& format,
                                   const Panels& panels, std::int64_t row_pitch,
                                   std::int64_t panel_pitch) {
  OperandOf<Expr> rows{address + panels.scale_bytes, format.stored, row_pitch, panels.cols,
                       panel_pitch};
  if (panels.scale_bytes != 0) {
    rows.scales = address;
    rows.scale_type = kScaleType;
    rows.scale_pitch = row_pitch;
    rows.group = format.group;
  }
  return rows;
}

}  // namespace vp_npu
