// From an address to its channel, bank and row.
#pragma once

#include <cstdint>

#include "models/dram/timing/dram_config.hpp"

namespace vp_npu {

// Channels take turns in granules of this size. A granule lies in one row of each bank group.
constexpr std::int64_t kGranuleBytes = 256;

struct DramLocation {
  int channel;
  int bank;  // within its group
  std::int64_t row;
  int burst;       // within the granule
  int group_hash;  // burst b is in group (b ^ group_hash) % groups
};

class AddressMap {
 public:
  explicit AddressMap(const DramConfig& config);

  DramLocation locate(Address address) const;

 private:
  DramGeometry geometry_;
  AddressMapping mapping_;
  Address channels_;
  int channel_hash_bits_ = 0;
};

}  // namespace vp_npu
