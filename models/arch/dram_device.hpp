#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "models/arch/config/parameters.hpp"

namespace vp_npu {

constexpr std::int64_t kChannelBytes = 2;
constexpr int kMostChannels = 64;
constexpr int kBurstBits = 5;
constexpr std::int64_t kBurstBytes = 1 << kBurstBits;

// One channel. From the low end, the default mapping has byte in burst, bank group, column, bank,
// row.
struct DramGeometry {
  int group_bits;
  int column_bits;
  int bank_bits;  // within a group

  // The hash XORs in the fields that start at these address bits.
  std::vector<int> group_hash_bits;
  std::vector<int> bank_hash_bits;

  int groups() const { return 1 << group_bits; }
  int banks() const { return groups() << bank_bits; }
};

// Least gaps between commands. Those marked + leave out the one burst that they span, whose time
// depends on the data rate.
struct DramTimings {
  double read_latency_ns;           // + from an idle controller to the data of a row hit
  double write_latency_ns;          // +
  double activate_to_access_ns;     // tRCD
  double activate_to_precharge_ns;  // tRAS
  double precharge_ns;              // tRP
  double activate_to_activate_ns;   // tRRD
  double four_activate_window_ns;   // tFAW
  double read_to_precharge_ns;      // tRTP
  double write_to_precharge_ns;     // + write latency and tWR
  double read_to_write_ns;          // +
  double write_to_read_ns;          // + write latency and tWTR
  double precharge_all_ns;          // tRPab
  double refresh_interval_ns;       // tREFI
  double all_bank_refresh_ns;       // tRFCab
  double per_bank_refresh_ns;       // tRFCpb
  int same_group_bursts;            // tCCD_L, in burst times
  int masked_write_bursts;          // tCCDMW: from a write to a partial one in its bank

  // Time on the command bus, in burst times, from the lengths of the commands' encodings.
  double access_command_bursts;
  double activate_command_bursts;  // with the precharge
};

struct DramDevice {
  std::string_view name;
  double data_rate_mtps;
  DramGeometry geometry;
  DramTimings timings;
  double pj_per_bit;
};

// The first is the default.
const std::vector<DramDevice>& dram_devices();

// The device that the DRAM role's parameters name, and the rate and energy that they give it.
const DramDevice& dram_device(const Parameters& dram);
double data_rate_mtps(const Parameters& dram);
double pj_per_bit(const Parameters& dram);

// Of all channels, in bytes a nanosecond.
double peak_gbps(const Parameters& dram);

}  // namespace vp_npu
