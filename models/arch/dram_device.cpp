#include "models/arch/dram_device.hpp"

#include <stdexcept>

namespace vp_npu {
namespace {

// The gaps that DRAMSys 5.1 enforces for its JEDEC_512Mbx16_LPDDR4-4266. The energy is that
// of Accelergy's CACTI plug-in.
DramDevice lpddr4_4266() {
  constexpr double kClockNs = 0.469;
  DramTimings timings{};
  timings.read_latency_ns = 44 * kClockNs;
  timings.write_latency_ns = 22 * kClockNs;
  timings.activate_to_access_ns = 39 * kClockNs;
  timings.activate_to_precharge_ns = 92 * kClockNs;
  timings.precharge_ns = 37 * kClockNs;
  timings.activate_to_activate_ns = 22 * kClockNs;
  timings.four_activate_window_ns = 86 * kClockNs;
  timings.read_to_precharge_ns = 19 * kClockNs;
  timings.write_to_precharge_ns = 60 * kClockNs;
  timings.read_to_write_ns = 24 * kClockNs;
  timings.write_to_read_ns = 41 * kClockNs;
  timings.precharge_all_ns = 45 * kClockNs;
  timings.refresh_interval_ns = 8341 * kClockNs;
  timings.all_bank_refresh_ns = 597 * kClockNs;
  timings.per_bank_refresh_ns = 300 * kClockNs;
  timings.same_group_bursts = 1;
  timings.masked_write_bursts = 4;
  timings.access_command_bursts = 4.0 / 8;
  timings.activate_command_bursts = 6.0 / 8;
  return {"lpddr4-4266", 4266, {0, 6, 3, {}, {14, 17, 20}}, timings, 8};
}

// The gaps that Ramulator 2.1 enforces for its LPDDR5_16Gb_x16 at 6400 MT/s, in bank-group mode.
// The energy is a modelled value [2nd].
DramDevice lpddr5_6400() {
  constexpr double kClockNs = 1.25;
  DramTimings timings{};
  timings.read_latency_ns = 19 * kClockNs;
  timings.write_latency_ns = 11 * kClockNs;
  timings.activate_to_access_ns = 15 * kClockNs;
  timings.activate_to_precharge_ns = 34 * kClockNs;
  timings.precharge_ns = 15 * kClockNs;
  timings.activate_to_activate_ns = 4 * kClockNs;
  timings.four_activate_window_ns = 16 * kClockNs;
  timings.read_to_precharge_ns = 8 * kClockNs;
  timings.write_to_precharge_ns = 37 * kClockNs;
  timings.read_to_write_ns = 10 * kClockNs;
  timings.write_to_read_ns = 14 * kClockNs;
  timings.precharge_all_ns = 15 * kClockNs;
  timings.refresh_interval_ns = 3125 * kClockNs;
  timings.all_bank_refresh_ns = 224 * kClockNs;
  timings.per_bank_refresh_ns = 112 * kClockNs;
  timings.same_group_bursts = 2;
  timings.masked_write_bursts = 0;  // Ramulator has no masked writes
  timings.access_command_bursts = 1.0 / 2;
  timings.activate_command_bursts = 3.0 / 2;
  return {"lpddr5-6400", 6400, {2, 6, 2, {11, 15, 19}, {17, 21}}, timings, 7};
}

// Assumed to be LPDDR5's core, with the same nanoseconds, behind a faster interface. The energy is
// the middle of modelled values from 3.5 to 6.1 [2nd].
DramDevice lpddr5x(std::string_view name, double data_rate_mtps) {
  const DramDevice core = lpddr5_6400();
  return {name, data_rate_mtps, core.geometry, core.timings, 4.8};
}

}  // namespace

const std::vector<DramDevice>& dram_devices() {
  static const std::vector<DramDevice> devices{lpddr4_4266(),
                                               lpddr5_6400(),
                                               lpddr5x("lpddr5x-7500", 7500),
                                               lpddr5x("lpddr5x-8533", 8533),
                                               lpddr5x("lpddr5x-9600", 9600),
                                               lpddr5x("lpddr5x-10667", 10667)};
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

double pj_per_bit(const Parameters& dram) {
  const double chosen = dram.real("pj_per_bit");
  return chosen > 0 ? chosen : dram_device(dram).pj_per_bit;
}

double peak_gbps(const Parameters& dram) {
  return static_cast<double>(dram.integer("channels") * kChannelBytes) * data_rate_mtps(dram) / 1e3;
}

}  // namespace vp_npu
