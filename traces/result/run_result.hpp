// What a simulation adds to result.json. docs/results/keys.md defines its keys.
#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "models/arch/hardware.hpp"
#include "traces/statistics/statistics.hpp"

namespace vp_npu {

struct TraceSummary;

using Result = nlohmann::ordered_json;

struct GpuWork {
  std::int64_t hand_overs = 0;
  Picoseconds time = 0;  // its launches included
  std::int64_t macs = 0;
  std::int64_t dram_bytes = 0;
  double energy_mj = 0;
};

Result describe(const GpuWork& work);

// How much of a run was simulated.
struct Extrapolation {
  std::int64_t launches = 0;
  std::int64_t simulated_commands = 0;
  Picoseconds simulated_time = 0;
  std::int64_t commands = 0;
};

struct RunMeasures {
  std::vector<PhaseStatistics> phases;
  std::vector<Picoseconds> host_times;  // by phase; empty if the host is somebody else's
  Picoseconds time_to_first_token = 0;
  Picoseconds total_time = 0;
  std::int64_t prefilled_tokens = 0;
  std::vector<std::uint32_t> tokens;
  std::map<std::string, GpuWork> gpu_work;   // by phase
  std::map<std::string, GpuWork> host_work;  // likewise, for operators on the host's CPU
  std::int64_t encoded_positions = 0;
  double audio_seconds = 0;  // of all streams
  RunPower power;
  std::optional<Extrapolation> extrapolation;
};

// `result` holds what the compiler planned, if that is known.
void add_measures(const RunMeasures& run, const Hardware& hardware, Result& result);

void add_trace_summary(const TraceSummary& traced, Result& result);

std::string result_text(const Result& result);

}  // namespace vp_npu
