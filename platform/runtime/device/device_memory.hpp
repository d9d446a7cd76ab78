// The system memory that models and caches take, in blocks that start at multiples of 4 KiB.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "models/arch/units.hpp"

namespace vp_npu {

class DeviceMemory {
 public:
  // Its address, which is free again once the last copy is gone. It must not outlive the memory.
  using Block = std::shared_ptr<const Address>;

  DeviceMemory(Address base, std::uint64_t bytes);

  // The lowest gap that holds it; null if there is none.
  Block allocate(std::int64_t bytes);
  std::int64_t capacity_bytes() const { return static_cast<std::int64_t>(end_ - base_); }
  std::int64_t free_bytes() const;

  static std::int64_t rounded(std::int64_t bytes) { return round_up(bytes, kPageBytes); }

 private:
  static constexpr std::int64_t kPageBytes = 4 * kKiB;

  Address base_;
  Address end_;
  std::map<Address, std::int64_t> taken_;
};

}  // namespace vp_npu
