#include "traces/power/energy_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

namespace vp_npu {
namespace {

double share_of(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double power_mw(double energy_mj, Picoseconds time) {
  return time == 0 ? 0 : 1e3 * energy_mj / to_ms(time);
}

// An operator's part of what no command accounts for: of the activates by its bytes, and of the
// rest by its time.
double unclaimed_part_pj(const Energy& unclaimed, const OperatorStatistics& op,
                         const OperatorStatistics& total) {
  const double by_bytes = dram_bytes(total.work) == 0 ? 0 : unclaimed.dram_activate;
  return by_bytes * share_of(dram_bytes(op.work), dram_bytes(total.work)) +
         (unclaimed.total() - by_bytes) * share_of(op.time, total.time);
}

Result components_of(const Energy& energy) {
  return {{"mac", energy.mac * kMjPerPj},
          {"vector", energy.vector * kMjPerPj},
          {"sram", energy.sram * kMjPerPj},
          {"npu_static", energy.npu_static * kMjPerPj},
          {"dram_transfer", energy.dram_transfer * kMjPerPj},
          {"dram_activate", energy.dram_activate * kMjPerPj},
          {"dram_background", energy.dram_background * kMjPerPj}};
}

Result events_of(const OperatorStatistics& total) {
  Result events;
  for (std::size_t kind = 0; kind < kMacKindNames.size(); ++kind)
    events["mac_" + std::string(kMacKindNames[kind])] = total.products[kind];
  events["vector_operations"] = total.work.vector_operations;
  events["sram_bytes"] = total.work.sram_bytes;
  return events;
}

}  // namespace

void add_energy(const PhaseStatistics& phase, std::int64_t tokens, const Hardware& hardware,
                Result& report) {
  const OperatorStatistics total = phase.total();
  Energy energy = total.energy;
  energy.add(phase.unclaimed_energy);
  const double energy_mj = energy.total() * kMjPerPj;
  const OperatingPoint point = operating_points(hardware)[phase.power.point];
  const double limit_gbps = static_cast<double>(phase.power.dma_mb_per_s) / 1e3;
  report.update({{"energy_mj", energy_mj},
                 {"avg_power_mw", power_mw(energy_mj, phase.time)},
                 {"energy_per_token_mj", tokens == 0 ? Result() : Result(energy_mj / tokens)},
                 {"energy_by_component_mj", components_of(energy)},
                 {"events", events_of(total)},
                 {"operating_point",
                  {{"index", phase.power.point},
                   {"clock_mhz", point.clock_mhz},
                   {"volts", point.volts},
                   {"dma_limit_gbps", limit_gbps == 0 ? Result() : Result(limit_gbps)}}}});
  for (std::size_t index = 0; index < phase.operators.size(); ++index) {
    const OperatorStatistics& op = phase.operators[index];
    report["operators"][index]["energy_mj"] =
        (op.energy.total() + unclaimed_part_pj(phase.unclaimed_energy, op, total)) * kMjPerPj;
  }
  for (const double step_pj : phase.step_energies_pj)
    report["token_energy_mj"].push_back(step_pj * kMjPerPj);
}

Result report_power(const RunMeasures& run, const Hardware& hardware) {
  double energy_pj = run.power.between_launches_pj;
  for (const PhaseStatistics& phase : run.phases)
    energy_pj += phase.total().energy.total() + phase.unclaimed_energy.total();
  const double energy_mj = energy_pj * kMjPerPj;

  const auto spent_mj = [](double rate_mw, Picoseconds time) {
    return rate_mw * to_ms(time) / 1e3;
  };
  const Picoseconds time = std::max(run.total_time, run.power.time);
  const double npu_and_dram_mj =
      energy_mj + spent_mj(energy_prices(hardware).static_mw(), time - run.power.time);
  const double host_mj =
      spent_mj(hardware.platform.real("power.host_mw"),
               std::accumulate(run.host_times.begin(), run.host_times.end(), Picoseconds{0}));
  double gpu_mj = 0;
  for (const auto& [phase, work] : run.gpu_work) gpu_mj += work.energy_mj;
  const double platform_mj = spent_mj(hardware.platform.real("power.platform_mw"), time);
  const double device_mj = npu_and_dram_mj + host_mj + gpu_mj + platform_mj;

  return {{"basis", "an estimate from counted events and the hardware file's coefficients"},
          {"energy_mj", energy_mj},
          {"between_launches_mj", run.power.between_launches_pj * kMjPerPj},
          {"avg_power_mw", power_mw(energy_mj, run.power.time)},
          {"peak_power_mw", run.power.peak_mw},
          {"peak_end_ms", to_ms(run.power.peak_end)},
          {"least_power_mw", least_power_mw(hardware)},
          {"device",
           {{"energy_mj", device_mj},
            {"avg_power_mw", power_mw(device_mj, time)},
            {"energy_by_component_mj",
             {{"npu_and_dram", npu_and_dram_mj},
              {"host", host_mj},
              {"gpu", gpu_mj},
              {"platform", platform_mj}}}}}};
}

}  // namespace vp_npu
