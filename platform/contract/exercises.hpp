// Listings with known results. Their numbers are small, so any order of fp32 sums is exact.
#pragma once

#include <vector>

#include "platform/contract/stream_bench.hpp"

namespace vp_npu::contract {

struct Exercise {
  Listing listing;
  Bytes memory;  // afterwards
  std::vector<std::uint32_t> tokens;
};

// Those whose results the role has a part in.
std::vector<Exercise> exercises_for(Role role);

}  // namespace vp_npu::contract
