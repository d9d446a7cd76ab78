#pragma once

#include <cstdint>

namespace vp_npu {

// In working time. Alone, the transfer takes `busy_ns + latency_ns`.
struct TransferCost {
  double service_ns = 0;  // the mean over the channels: what it takes from other transfers
  double busy_ns = 0;     // on its slowest channel
  double latency_ns = 0;  // during which other transfers are served
  std::int64_t bursts = 0;
  std::int64_t activates = 0;
};

}  // namespace vp_npu
