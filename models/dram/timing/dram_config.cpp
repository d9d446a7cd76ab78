#include "models/dram/timing/dram_config.hpp"

namespace vp_npu {

DramConfig dram_config(const Parameters& dram) {
  constexpr std::int64_t kBurstTransfers = kBurstBytes / kChannelBytes;
  const DramDevice& device = dram_device(dram);
  return {device.geometry,
          device.timings,
          dram.integer("channels"),
          kBurstTransfers * 1e3 / data_rate_mtps(dram),
          dram.flag("bank_hash"),
          dram.text("refresh") == "per_bank" ? RefreshMode::kPerBank : RefreshMode::kAllBank};
}

}  // namespace vp_npu
