#include "models/dram/sparse_memory.hpp"

#include <algorithm>
#include <cstring>

namespace vp_npu {

// Calls `visit(page number, offset in the page, bytes)` for each piece, in order.
template <class Visit>
void SparseMemory::for_each_page(Address address, std::int64_t bytes, Visit&& visit) {
  for (const Address end = address + bytes; address < end;) {
    const Address offset = address % kPageBytes;
    const Address piece_bytes = std::min(end - address, kPageBytes - offset);
    visit(address / kPageBytes, offset, piece_bytes);
    address += piece_bytes;
  }
}

void SparseMemory::read(Address address, std::uint8_t* data, std::int64_t bytes) const {
  for_each_page(address, bytes, [&](Address number, std::size_t offset, std::size_t piece_bytes) {
    const auto page = pages_.find(number);
    if (page == pages_.end()) {
      std::memset(data, 0, piece_bytes);
    } else {
      std::memcpy(data, page->second->data() + offset, piece_bytes);
    }
    data += piece_bytes;
  });
}

void SparseMemory::write(Address address, const std::uint8_t* data, std::int64_t bytes) {
  for_each_page(address, bytes, [&](Address number, std::size_t offset, std::size_t piece_bytes) {
    const auto page = pages_.find(number);
    if (page != pages_.end()) {
      std::memcpy(page->second->data() + offset, data, piece_bytes);
    } else if (data[0] != 0 || std::memcmp(data, data + 1, piece_bytes - 1) != 0) {
      std::memcpy(add_page(number).data() + offset, data, piece_bytes);
    }
    data += piece_bytes;
  });
}

SparseMemory::View SparseMemory::view(Address address, bool to_write) {
  const Address number = address / kPageBytes;
  const Address first = number * kPageBytes;
  const Address last = first + kPageBytes - 1;
  if (const auto page = pages_.find(number); page != pages_.end()) {
    return {page->second->data(), first, last, true};
  }
  if (to_write) return {add_page(number).data(), first, last, true};
  if (!zeros_) zeros_ = std::make_unique<Page>();
  viewed_as_zeros_.insert(number);
  return {zeros_->data(), first, last, false};
}

SparseMemory::Page& SparseMemory::add_page(Address number) {
  if (viewed_as_zeros_.erase(number) != 0 && withdraw_) {
    withdraw_(number * kPageBytes, (number + 1) * kPageBytes - 1);
  }
  return *(pages_[number] = std::make_unique<Page>());
}

}  // namespace vp_npu
