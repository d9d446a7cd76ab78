#include "models/arch/gpu.hpp"

#include <algorithm>
#include <cmath>

#include "models/arch/builtin/descriptions.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kMultipliersPerLane = 2;
constexpr std::int64_t kUnlimited = 1 << 24;

void set(Component& component, const char* name, std::int64_t value) {
  component.parameters.values[name] = value;
}

}  // namespace

// Only the arithmetic, the launches and the DRAM limit it. A power of two of multipliers, on a
// clock between 1 and 2 GHz, gives the rate exactly: each takes two cycles for the two flops of an
// fp16 MAC.
Hardware gpu_hardware(const Hardware& platform) {
  const double gflops = platform.platform.real("gpu.gflops");
  const int bits = std::ilogb(gflops);
  const double clock_mhz = std::ldexp(gflops, -bits) * 1e3;
  const auto cycles_of = [&](const char* key) {
    return std::llround(platform.platform.real(key) * clock_mhz);
  };

  Hardware gpu = default_hardware(builtin_catalogue());
  gpu.name = "gpu";
  gpu.moves_data = platform.moves_data;
  gpu.platform = platform.platform;
  gpu.platform.values["cores"] = std::int64_t{1};
  gpu.platform.values["clock_mhz"] = clock_mhz;
  gpu.platform.values["weight_cache.size_kb"] = std::int64_t{0};
  gpu[Role::kDram] = platform[Role::kDram];

  gpu[Role::kMac] = default_component(describe_adder_tree_mac().info);
  set(gpu[Role::kMac], "rows", std::int64_t{1} << bits / 2);
  set(gpu[Role::kMac], "cols", std::int64_t{1} << (bits - bits / 2));
  set(gpu[Role::kMac], "weight_load_bytes_per_cycle", kUnlimited);
  set(gpu[Role::kMac], "accumulator_rows", 1 << 20);
  set(gpu[Role::kVector], "lanes",
      std::max<std::int64_t>(1, (std::int64_t{1} << bits) / kMultipliersPerLane));
  gpu[Role::kSram] = default_component(describe_ideal_sram().info);
  set(gpu[Role::kSram], "size_kb", platform.platform.integer("gpu.local_kb"));
  set(gpu[Role::kSram], "banks", 64);
  set(gpu[Role::kSram], "bank_bytes_per_cycle", 4096);
  set(gpu[Role::kDma], "bytes_per_cycle", 256);
  set(gpu[Role::kCommandProcessor], "launch_cycles", cycles_of("gpu.launch_us"));
  set(gpu[Role::kCommandProcessor], "operator_cycles", cycles_of("gpu.kernel_us"));
  return gpu;
}

CostModel gpu_costs(const Hardware& gpu, const CostModel& platform_costs) {
  CostModel costs = builtin_costs(gpu);
  costs.dram_busy_ns = platform_costs.dram_busy_ns;
  costs.dram_latency_ns = platform_costs.dram_latency_ns;
  return costs;
}

}  // namespace vp_npu
