// Sets of addresses, and exact questions about strided regions.
#pragma once

#include <map>
#include <optional>

#include "models/arch/region.hpp"

namespace vp_npu {

struct ByteRange {
  Address begin = 0;
  Address end = 0;  // just past the last byte
};

// From the region's first byte to its last, gaps included.
inline ByteRange hull_of(const Region& region) {
  return {region.address, region.address + region.shape.extent()};
}

// A run of bytes that lies in both regions, if there is one.
std::optional<ByteRange> find_shared_bytes(const Region& a, const Region& b);

class ByteSet {
 public:
  void insert(ByteRange range);
  void insert(const Region& region);

  bool intersects(ByteRange range) const;

  // The first run of these bytes that the set lacks, if there is one.
  std::optional<ByteRange> find_missing(ByteRange range) const;
  std::optional<ByteRange> find_missing(const Region& region) const;

 private:
  std::map<Address, Address> begin_by_end_;  // ranges that neither overlap nor touch
};

}  // namespace vp_npu
