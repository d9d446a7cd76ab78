#include "models/arch/dram_device.hpp"

#include <stdexcept>

namespace vp_npu {

const std::vector<DramDevice>& dram_devices() {
  static const std::vector<DramDevice> devices{{"lpddr4-4266", 4266}, {"lpddr5-6400", 6400}};
  return devices;
}

const DramDevice& dram_device(const Parameters& dram) {
  for (const DramDevice& device : dram_devices()) {
    if (device.name == dram.text("device")) return device;
  }
  throw std::invalid_argument("no DRAM device is named " + dram.text("device"));
}

double data_rate_mtps(const Parameters& dram) {
  const double chosen = dram.real("data_rate_mtps");
  return chosen > 0 ? chosen : dram_device(dram).data_rate_mtps;
}

}  // namespace vp_npu
