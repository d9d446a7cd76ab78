#include "platform/runtime/device/device_memory.hpp"

#include <algorithm>

namespace vp_npu {

// To the driver, a stream at address 0 is none.
DeviceMemory::DeviceMemory(Address base, std::uint64_t bytes)
    : base_(rounded(std::max<std::int64_t>(1, static_cast<std::int64_t>(base)))),
      end_(std::max<Address>(base_, (base + bytes) / kPageBytes * kPageBytes)) {}

DeviceMemory::Block DeviceMemory::allocate(std::int64_t bytes) {
  const Address size = rounded(std::max<std::int64_t>(1, bytes));
  Address start = base_;
  for (const auto& [address, length] : taken_) {
    if (address - start >= size) break;
    start = address + length;
  }
  if (end_ - start < size) return nullptr;
  const Address* address = &taken_.emplace(start, size).first->first;
  return {address, [this, start](const Address* /*address*/) { taken_.erase(start); }};
}

std::int64_t DeviceMemory::free_bytes() const {
  std::int64_t bytes = capacity_bytes();
  for (const auto& [address, length] : taken_) bytes -= length;
  return bytes;
}

}  // namespace vp_npu
