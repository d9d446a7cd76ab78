// Strided sets of bytes: what one transfer or one operand touches.
#pragma once

#include <cstdint>

#include "models/arch/units.hpp"

namespace vp_npu {

enum class Direction : std::uint8_t { kRead, kWrite };

// `planes` planes of `rows` runs. Pitches are in bytes, never negative, and may be shorter than a
// run.
struct Shape {
  std::int64_t run_bytes = 0;
  std::int64_t rows = 1;
  std::int64_t row_pitch = 0;
  std::int64_t planes = 1;
  std::int64_t plane_pitch = 0;

  std::int64_t bytes() const { return run_bytes * rows * planes; }
  bool empty() const { return run_bytes == 0 || rows == 0 || planes == 0; }

  // From the first byte to just past the last.
  std::int64_t extent() const {
    return empty() ? 0 : (planes - 1) * plane_pitch + (rows - 1) * row_pitch + run_bytes;
  }

  // The same bytes in the same order, in as few dimensions as possible; unused pitches are 0.
  Shape merged() const {
    Shape shape = *this;
    if (shape.rows == 1 || shape.row_pitch == shape.run_bytes) {
      shape = {run_bytes * rows, planes, plane_pitch};
    } else if (planes == 1 || plane_pitch == rows * row_pitch) {
      shape = {run_bytes, rows * planes, row_pitch};
    }
    if (shape.planes == 1 && (shape.rows == 1 || shape.row_pitch == shape.run_bytes)) {
      shape = {shape.run_bytes * shape.rows};
    }
    return shape;
  }

  bool operator==(const Shape& other) const {
    return run_bytes == other.run_bytes && rows == other.rows && row_pitch == other.row_pitch &&
           planes == other.planes && plane_pitch == other.plane_pitch;
  }
};

struct Region {
  Address address = 0;
  Shape shape;
};

// Calls `visit(address, plane, row)` for each run, in order.
template <class Visit>
void for_each_run(const Region& region, Visit&& visit) {
  const Shape& shape = region.shape;
  if (shape.empty()) return;
  for (std::int64_t plane = 0; plane < shape.planes; ++plane) {
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      visit(region.address + plane * shape.plane_pitch + row * shape.row_pitch, plane, row);
    }
  }
}

}  // namespace vp_npu
