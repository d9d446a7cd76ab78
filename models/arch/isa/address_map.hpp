// On-chip addresses. A plain offset lies in the core's own SRAM. The far forms reach any core's
// SRAM and the weight cache, and only LOAD, STORE and COPY may use them.
#pragma once

#include <cstdint>

namespace vp_npu {

constexpr int kMaxCores = 16;

// Each memory has a window of this many address bits.
constexpr int kWindowBits = 32;
constexpr std::int64_t kOwnWindow = 0;
constexpr std::int64_t kWeightCacheWindow = 64;

constexpr std::int64_t core_address(std::int64_t core, std::int64_t offset) {
  return ((core + 1) << kWindowBits) + offset;
}

constexpr std::int64_t weight_cache_address(std::int64_t offset) {
  return (kWeightCacheWindow << kWindowBits) + offset;
}

// Core c's window is c + 1.
constexpr std::int64_t window_of(std::uint64_t address) {
  return static_cast<std::int64_t>(address >> kWindowBits);
}

constexpr std::int64_t offset_in_window(std::uint64_t address) {
  return static_cast<std::int64_t>(address & ((std::uint64_t{1} << kWindowBits) - 1));
}

constexpr bool is_far(std::uint64_t address) {
  return window_of(address) != kOwnWindow;
}

// The far form of an address that `core` uses, which is the same for every core.
constexpr std::uint64_t far_address(std::int64_t core, std::uint64_t address) {
  return is_far(address) ? address : core_address(core, offset_in_window(address));
}

}  // namespace vp_npu
