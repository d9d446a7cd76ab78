// Cuts a tile into bursts. The cuts depend only on the memory's side of the tile, so that timing
// and functional runs send the same bursts.
#pragma once

#include <cstdint>

#include "models/common/tile.hpp"

namespace vp_npu {

struct Burst {
  Address address = 0;
  std::int64_t bytes = 0;
  std::int64_t position = 0;  // how many of the tile's bytes come before it
};

class TileBursts {
 public:
  // `tile` is neither empty nor malformed, and outlives this.
  TileBursts(Address address, const TileExtension& tile);

  Direction direction() const { return tile_.direction; }
  bool done() const { return position_ == bytes_; }

  // The next burst, up to the end of its run or the next multiple of `most_bytes`.
  Burst take(std::int64_t most_bytes);
  // The longest next burst whose length is a power of two and divides its address.
  Burst take_aligned(std::int64_t most_bytes);

  // Copy between a burst's bytes and the initiator's side. A tile without data writes zeros.
  void supply(const Burst& burst, std::uint8_t* bytes) const;
  void deliver(const Burst& burst, const std::uint8_t* bytes) const;

 private:
  Burst rest_of_run() const;
  template <class Copy>
  void for_each_piece(const Burst& burst, Copy&& copy) const;

  Address address_;
  const TileExtension& tile_;
  Shape runs_;  // the tile's shape, with runs as long as the memory's side allows
  std::int64_t bytes_;
  std::int64_t position_ = 0;
};

}  // namespace vp_npu
