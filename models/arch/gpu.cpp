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

// Only the arithmetic, the launches and the DRAM limit it. A power of two of multipliers, on a
// clock between 1 and 2 GHz, gives the rate exactly: each takes two cycles for the two flops of an
// fp16 MAC.
Hardware executor_hardware(const Hardware& platform, const std::string& name) {
  const double gflops = platform.platform.real(name + ".gflops");
  const int bits = std::ilogb(gflops);
  const double clock_mhz = std::ldexp(gflops, -bits) * 1e3;
  const auto cycles_of = [&](const std::string& key) {
    return std::llround(platform.platform.real(key) * clock_mhz);
  };

  Hardware executor = default_hardware(builtin_catalogue());
  executor.name = name;
  executor.moves_data = platform.moves_data;
  executor.platform = platform.platform;
  executor.platform.values["cores"] = std::int64_t{1};
  executor.platform.values["clock_mhz"] = clock_mhz;
  executor.platform.values["weight_cache.size_kb"] = std::int64_t{0};
  executor[Role::kDram] = platform[Role::kDram];

  executor[Role::kMac] = default_component(describe_adder_tree_mac().info);
  set(executor[Role::kMac], "rows", std::int64_t{1} << bits / 2);
  set(executor[Role::kMac], "cols", std::int64_t{1} << (bits - bits / 2));
  set(executor[Role::kMac], "weight_load_bytes_per_cycle", kUnlimited);
  set(executor[Role::kMac], "accumulator_rows", 1 << 20);
  set(executor[Role::kVector], "lanes",
      std::max<std::int64_t>(1, (std::int64_t{1} << bits) / kMultipliersPerLane));
  executor[Role::kSram] = default_component(describe_ideal_sram().info);
  set(executor[Role::kSram], "size_kb", platform.platform.integer(name + ".local_kb"));
  set(executor[Role::kSram], "banks", 64);
  set(executor[Role::kSram], "bank_bytes_per_cycle", 4096);
  set(executor[Role::kDma], "bytes_per_cycle", 256);
  set(executor[Role::kCommandProcessor], "launch_cycles", cycles_of(name + ".launch_us"));
  set(executor[Role::kCommandProcessor], "operator_cycles", cycles_of(name + ".kernel_us"));
  return executor;
}

}  // namespace

Hardware gpu_hardware(const Hardware& platform) {
  return executor_hardware(platform, "gpu");
}

Hardware host_hardware(const Hardware& platform) {
  return executor_hardware(platform, "host");
}

CostModel gpu_costs(const Hardware& gpu, const CostModel& platform_costs) {
  CostModel costs = builtin_costs(gpu);
  costs.dram_busy_ns = platform_costs.dram_busy_ns;
  costs.dram_latency_ns = platform_costs.dram_latency_ns;
  return costs;
}

}  // namespace vp_npu
