// What every target of ours refuses, whatever the address.
#pragma once

#include <tlm>

#include "models/arch/region.hpp"

namespace vp_npu {

// A negative size or pitch, or more bytes than any memory holds. The shape is not empty.
bool is_malformed(const Shape& shape);

// From a tile's first byte to just past the last of plane `last_plane`. A double never wraps, and
// is exact up to far beyond any capacity.
double extent_bytes(const Shape& shape, std::int64_t last_plane);

// An error for a read or write that has byte enables, streams, or has no bytes.
tlm::tlm_response_status check_plain_access(const tlm::tlm_generic_payload& payload);

inline Direction direction_of(const tlm::tlm_generic_payload& payload) {
  return payload.is_write() ? Direction::kWrite : Direction::kRead;
}

}  // namespace vp_npu
