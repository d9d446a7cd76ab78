// The `tile` transport: one b_transport moves a whole strided region.
#pragma once

#include <cstdint>
#include <tlm>

#include "models/arch/region.hpp"

namespace vp_npu {

class Forecast;

// Rides on a TLM_IGNORE_COMMAND payload, whose address is the region's. A target that understands
// it sets `acknowledged`; an empty shape only asks for that, and takes no time.
struct TileExtension : tlm::tlm_extension<TileExtension> {
  Direction direction = Direction::kRead;
  Shape shape;

  // The initiator's side of the transfer, with its own pitches; null when no bytes move.
  std::uint8_t* data = nullptr;
  std::int64_t data_row_pitch = 0;
  std::int64_t data_plane_pitch = 0;

  // A gather, if not null: plane p's bytes are those of plane plane_indices[p]. The time is that
  // of the shape as given, so that it does not depend on values.
  const std::uint32_t* plane_indices = nullptr;

  bool acknowledged = false;

  // Null but among the built-in models. They add to it, and leave the waiting to its owner.
  Forecast* forecast = nullptr;

  tlm::tlm_extension_base* clone() const override { return new TileExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const TileExtension&>(other);
  }
};

}  // namespace vp_npu
