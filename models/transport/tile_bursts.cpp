#include "models/transport/tile_bursts.hpp"

#include <algorithm>
#include <cstring>

namespace vp_npu {
namespace {

Shape longest_runs(const TileExtension& tile) {
  const Shape& shape = tile.shape;
  if (tile.plane_indices == nullptr) return shape.merged();
  const Shape plane = Shape{shape.run_bytes, shape.rows, shape.row_pitch}.merged();
  return {plane.run_bytes, plane.rows, plane.row_pitch, shape.planes, shape.plane_pitch};
}

}  // namespace

TileBursts::TileBursts(Address address, const TileExtension& tile)
    : address_(address), tile_(tile), runs_(longest_runs(tile)), bytes_(tile.shape.bytes()) {}

Burst TileBursts::rest_of_run() const {
  const std::int64_t run = position_ / runs_.run_bytes;
  const std::int64_t offset = position_ % runs_.run_bytes;
  const std::int64_t plane = run / runs_.rows;
  const Address source_plane = tile_.plane_indices != nullptr ? tile_.plane_indices[plane] : plane;
  return {address_ + source_plane * runs_.plane_pitch + run % runs_.rows * runs_.row_pitch + offset,
          runs_.run_bytes - offset, position_};
}

Burst TileBursts::take(std::int64_t most_bytes) {
  Burst burst = rest_of_run();
  burst.bytes = std::min<std::int64_t>(burst.bytes, most_bytes - burst.address % most_bytes);
  position_ += burst.bytes;
  return burst;
}

Burst TileBursts::take_aligned(std::int64_t most_bytes) {
  Burst burst = rest_of_run();
  while (most_bytes > burst.bytes || (burst.address & (most_bytes - 1)) != 0) most_bytes /= 2;
  burst.bytes = most_bytes;
  position_ += burst.bytes;
  return burst;
}

// Calls `copy(the initiator's bytes, offset in the burst, length)` for each row that it touches.
template <class Copy>
void TileBursts::for_each_piece(const Burst& burst, Copy&& copy) const {
  const Shape& shape = tile_.shape;
  for (std::int64_t copied = 0; copied < burst.bytes;) {
    const std::int64_t run = (burst.position + copied) / shape.run_bytes;
    const std::int64_t offset = (burst.position + copied) % shape.run_bytes;
    const std::int64_t length = std::min(burst.bytes - copied, shape.run_bytes - offset);
    copy(tile_.data + run / shape.rows * tile_.data_plane_pitch +
             run % shape.rows * tile_.data_row_pitch + offset,
         copied, length);
    copied += length;
  }
}

void TileBursts::supply(const Burst& burst, std::uint8_t* bytes) const {
  if (tile_.data == nullptr) {
    std::memset(bytes, 0, burst.bytes);
    return;
  }
  for_each_piece(burst, [&](const std::uint8_t* local, std::int64_t offset, std::int64_t length) {
    std::memcpy(bytes + offset, local, length);
  });
}

void TileBursts::deliver(const Burst& burst, const std::uint8_t* bytes) const {
  if (tile_.data == nullptr) return;
  for_each_piece(burst, [&](std::uint8_t* local, std::int64_t offset, std::int64_t length) {
    std::memcpy(local, bytes + offset, length);
  });
}

}  // namespace vp_npu
