#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "models/arch/units.hpp"

namespace vp_npu {

// Bytes at any address. Only written pages cost host memory; the others read as zeros.
class SparseMemory {
 public:
  void read(Address address, std::uint8_t* data, std::int64_t bytes) const;
  void write(Address address, const std::uint8_t* data, std::int64_t bytes);

 private:
  static constexpr std::int64_t kPageBytes = 64 * kKiB;
  // Copies are quicker between addresses that lie alike in the host's cache lines.
  struct alignas(64) Page : std::array<std::uint8_t, kPageBytes> {};

  template <class Visit>
  static void for_each_page(Address address, std::int64_t bytes, Visit&& visit);

  std::unordered_map<Address, std::unique_ptr<Page>> pages_;  // by page number
};

}  // namespace vp_npu
