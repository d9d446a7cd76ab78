// What every target of ours refuses, whatever the address. Inline, as each tile passes here.
#pragma once

#include <tlm>

#include "models/arch/region.hpp"

namespace vp_npu {

// Sizes are checked as doubles, which are exact up to far beyond any capacity and never wrap.
inline double unbounded_product(std::int64_t count, std::int64_t bytes) {
  return static_cast<double>(count) * static_cast<double>(bytes);
}

// From a tile's first byte to just past the last of plane `last_plane`.
inline double extent_bytes(const Shape& shape, std::int64_t last_plane) {
  return unbounded_product(last_plane, shape.plane_pitch) +
         unbounded_product(shape.rows - 1, shape.row_pitch) + static_cast<double>(shape.run_bytes);
}

// A negative size or pitch, or too many bytes. The shape is not empty.
inline bool is_malformed(const Shape& shape) {
  // More than any DRAM holds, and little enough that no count or time overflows.
  constexpr double kMostTileBytes = 0x1p44;
  return (shape.run_bytes | shape.rows | shape.row_pitch | shape.planes | shape.plane_pitch) < 0 ||
         unbounded_product(shape.rows, shape.run_bytes) * static_cast<double>(shape.planes) >
             kMostTileBytes ||
         extent_bytes(shape, shape.planes - 1) > kMostTileBytes;
}

// An error for a read or write that has byte enables, streams, or has no bytes.
inline tlm::tlm_response_status check_plain_access(const tlm::tlm_generic_payload& payload) {
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  // A width of 0 is a payload's default, and by common use means no streaming.
  const unsigned bytes = payload.get_data_length();
  const unsigned streaming_width = payload.get_streaming_width();
  if (bytes == 0 || (streaming_width != 0 && streaming_width < bytes)) {
    return tlm::TLM_BURST_ERROR_RESPONSE;
  }
  return payload.get_data_ptr() == nullptr ? tlm::TLM_GENERIC_ERROR_RESPONSE : tlm::TLM_OK_RESPONSE;
}

inline Direction direction_of(const tlm::tlm_generic_payload& payload) {
  return payload.is_write() ? Direction::kWrite : Direction::kRead;
}

}  // namespace vp_npu
