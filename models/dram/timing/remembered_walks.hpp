// The cost of a transfer by its shape, whatever came before it. Each shape is walked once on an
// idle DRAM; of a long one only the start is walked, and scaled up.
#pragma once

#include "models/arch/memo.hpp"
#include "models/dram/timing/dram_config.hpp"
#include "models/dram/timing/transfer_cost.hpp"

namespace vp_npu {

class RememberedWalks {
 public:
  // A walk covers at most `granules_per_channel`, on average; its host time is in proportion.
  RememberedWalks(const DramConfig& config, std::int64_t granules_per_channel)
      : config_(config), sample_granules_(config.channels * granules_per_channel) {}

  // The region is not empty. Of its address only the offset in a granule counts.
  TransferCost cost(Direction direction, const Region& region);

 private:
  struct Key {
    Direction direction = Direction::kRead;
    Address offset = 0;
    Shape shape;

    bool operator==(const Key& other) const {
      return direction == other.direction && offset == other.offset && shape == other.shape;
    }
  };
  struct Known {
    Key key;
    TransferCost cost;
  };

  Known& entry_for(const Key& key);
  TransferCost remember(const Key& key);
  TransferCost scale_sample(const Key& key);
  TransferCost walk(const Key& key) const;

  DramConfig config_;
  std::int64_t sample_granules_;
  // A cost depends on its key alone, so forgetting changes no result.
  Memo<Known, 32768> costs_;
};

}  // namespace vp_npu
