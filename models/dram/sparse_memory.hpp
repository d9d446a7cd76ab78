#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "models/arch/units.hpp"

namespace vp_npu {

// Bytes at any address. Only pages that have held something other than zeros cost host memory.
class SparseMemory {
 public:
  // One page, for direct access.
  struct View {
    std::uint8_t* bytes;
    Address first;
    Address last;
    bool writable;
  };
  using Withdraw = std::function<void(Address first, Address last)>;

  // `withdraw` ends a view that is not writable, just before the page gets bytes of its own.
  explicit SparseMemory(Withdraw withdraw = {}) : withdraw_(std::move(withdraw)) {}

  void read(Address address, std::uint8_t* data, std::int64_t bytes) const;
  void write(Address address, const std::uint8_t* data, std::int64_t bytes);
  View view(Address address, bool to_write);

 private:
  static constexpr std::int64_t kPageBytes = 64 * kKiB;
  // Copies are quicker between addresses that lie alike in the host's cache lines.
  struct alignas(64) Page : std::array<std::uint8_t, kPageBytes> {};

  template <class Visit>
  static void for_each_page(Address address, std::int64_t bytes, Visit&& visit);
  Page& add_page(Address number);

  Withdraw withdraw_;
  std::unordered_map<Address, std::unique_ptr<Page>> pages_;  // by page number
  std::unique_ptr<Page> zeros_;  // what the views of all missing pages show
  std::unordered_set<Address> viewed_as_zeros_;
};

}  // namespace vp_npu
