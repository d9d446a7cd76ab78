// Which DMA engine does what. An engine works in order, so a store that waits for its tile holds up
// the loads behind it: the two get separate engines where there are enough.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/arch/isa/opcodes.hpp"

namespace vp_npu {

class DmaRoles {
 public:
  explicit DmaRoles(std::int64_t engines) : engines_(engines) {}

  // These share each tile of weights, keys or values.
  std::int64_t stream_lanes() const { return std::max<std::int64_t>(1, engines_ - 2); }
  std::vector<QueueId> stream() const {
    std::vector<QueueId> queues;
    for (std::int64_t lane = 0; lane < stream_lanes(); ++lane) queues.push_back(queue(lane));
    return queues;
  }

  QueueId store() const { return queue(engines_ - 1); }

  // For all other loads. Beside an operator that stores nothing, the stream keeps its engine.
  QueueId load(bool operator_stores) const {
    return engines_ > 2 ? queue(engines_ - 2) : operator_stores ? queue(0) : store();
  }

  bool stores_block_loads() const { return engines_ == 1; }

 private:
  static QueueId queue(std::int64_t engine) {
    return static_cast<QueueId>(kFirstDmaQueue + engine);
  }

  std::int64_t engines_;
};

}  // namespace vp_npu
