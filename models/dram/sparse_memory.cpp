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
    std::unique_ptr<Page>& page = pages_[number];
    if (!page) page = std::make_unique<Page>();
    std::memcpy(page->data() + offset, data, piece_bytes);
    data += piece_bytes;
  });
}

}  // namespace vp_npu
