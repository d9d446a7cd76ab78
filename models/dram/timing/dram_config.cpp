#include "models/dram/timing/dram_config.hpp"

namespace vp_npu {

DramConfig dram_config(const Parameters& dram) {
  constexpr std::int64_t kBurstTransfers = kBurstBytes / kChannelBytes;
  const DramDevice& device = dram_device(dram);
  const std::string& mapping = dram.text("address_mapping");
  return {device.geometry,
          device.timings,
          dram.integer("channels"),
          kBurstTransfers * 1e3 / data_rate_mtps(dram),
          dram.flag("bank_hash"),
          dram.text("refresh") == "per_bank" ? RefreshMode::kPerBank : RefreshMode::kAllBank,
          mapping == "row_column_bank"   ? AddressMapping::kRowColumnBank
          : mapping == "bank_row_column" ? AddressMapping::kBankRowColumn
                                         : AddressMapping::kRowBankColumn};
}

}  // namespace vp_npu
