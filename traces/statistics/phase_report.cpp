#include "traces/statistics/phase_report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

Picoseconds time_at_peak(const Work& work, const Hardware& hardware) {
  return std::llround(static_cast<double>(dram_bytes(work)) * 1e3 / hardware.peak_dram_gbps());
}

double clock_mhz_of(const PhaseStatistics& phase, const Hardware& hardware) {
  return operating_points(hardware)[phase.power.point].clock_mhz;
}

// The resource that is in use for longest, on its busiest core, or "latency" if none is for half of
// the time.
std::string_view bound_of(const OperatorStatistics& op, const PhaseStatistics& phase,
                          const Hardware& hardware) {
  Picoseconds mac = 0;
  Picoseconds vector = 0;
  Picoseconds dma = 0;
  Picoseconds sram = 0;
  for (std::size_t index = 0; index < op.engines.size(); ++index) {
    const EngineTime& engine = op.engines[index];
    const std::size_t queue = index % phase.queues;
    Picoseconds& busiest = queue == kMacQueue ? mac : queue == kVectorQueue ? vector : dma;
    busiest = std::max(busiest, engine.busy);
    if (engine.on_sram > engine.busy / 4) sram = std::max(sram, engine.busy + engine.on_sram);
  }
  const std::int64_t limit = phase.power.dma_mb_per_s;
  const Picoseconds paced = limit == 0 ? 0 : std::llround(1e6 * dram_bytes(op.work) / limit);
  const std::array<std::pair<Picoseconds, std::string_view>, 7> uses{
      {{mac, "mac"},
       {vector, "vector"},
       {time_at_peak(op.work, hardware), "dram"},
       {paced, "pacing"},
       {dma, "dma"},
       {sram, "sram"},
       {op.time / 2, "latency"}}};
  return std::max_element(uses.begin(), uses.end())->second;
}

Json stalls_of(const EngineTime& engine, int queue, const PhaseStatistics& phase) {
  Json causes{{"sram", to_ms(engine.on_sram)}, {"dram", to_ms(engine.on_dram)}};
  Picoseconds stalled = engine.on_sram + engine.on_dram + engine.on_other_cores;
  for (int cause = 0; cause < phase.queues; ++cause) {
    if (cause != queue) causes[queue_name(cause)] = to_ms(engine.on_queue[cause]);
    stalled += engine.on_queue[cause];
  }
  if (phase.cores > 1) causes["other_cores"] = to_ms(engine.on_other_cores);
  return {{"busy_ms", to_ms(engine.busy)},
          {"stalled_ms", to_ms(stalled)},
          {"idle_ms", to_ms(phase.time - engine.busy - stalled)},
          {"stalled_by_ms", causes}};
}

Json stalls(const OperatorStatistics& total, const PhaseStatistics& phase) {
  Json engines;
  auto engine = total.engines.begin();
  for (int core = 0; core < phase.cores; ++core) {
    for (int queue = 0; queue < phase.queues; ++queue)
      engines[engine_name(core, queue, phase.cores)] = stalls_of(*engine++, queue, phase);
  }
  return engines;
}

// Nothing is used in no time.
Json rates_of(const Work& work, Picoseconds time, const PhaseStatistics& phase,
              const Hardware& hardware) {
  const auto per_ps = [&](double amount) {
    return time == 0 ? 0 : amount / static_cast<double>(time);
  };
  return {{"tops", per_ps(2 * static_cast<double>(work.macs))},
          {"mac_utilization",
           per_ps(work.peak_mac_cycles / phase.cores * 1e6 / clock_mhz_of(phase, hardware))},
          {"dram_utilization", per_ps(static_cast<double>(time_at_peak(work, hardware)))}};
}

Json operators(const PhaseStatistics& phase, const Hardware& hardware) {
  Json list = Json::array();
  for (const OperatorStatistics& op : phase.operators) {
    list.push_back({{"name", op.name},
                    {"time_ms", to_ms(op.time)},
                    {"macs", op.work.macs},
                    {"dram_bytes", dram_bytes(op.work)},
                    {"bound", bound_of(op, phase, hardware)}});
    list.back().update(rates_of(op.work, op.time, phase, hardware));
  }
  return list;
}

}  // namespace

Json report_phase(const PhaseStatistics& phase, const PhaseFacts& facts, const Hardware& hardware) {
  const OperatorStatistics total = phase.total();
  Picoseconds mac_busy = 0;
  for (int core = 0; core < phase.cores; ++core)
    mac_busy += total.engines[core * phase.queues + kMacQueue].busy;
  const auto to_cycles = [&](Picoseconds time) {
    return std::llround(static_cast<double>(time) * clock_mhz_of(phase, hardware) / 1e6);
  };
  const auto share = [&](Picoseconds time) {
    return static_cast<double>(time) / static_cast<double>(phase.time);
  };

  Json report{{"tokens", facts.tokens},
              {"time_ms", to_ms(phase.time)},
              {"tokens_per_s", facts.tokens * 1e3 / to_ms(phase.time)},
              {"cycles", to_cycles(phase.time)},
              {"commands", total.commands},
              {"instructions", phase.instructions},
              {"macs", total.work.macs},
              {"tops", 2 * static_cast<double>(total.work.macs) / static_cast<double>(phase.time)},
              {"mac_busy_cycles", to_cycles(mac_busy)},
              {"mac_utilization", total.work.peak_mac_cycles / phase.cores / to_cycles(phase.time)},
              {"dram_read_bytes", total.work.dram_read_bytes},
              {"dram_write_bytes", total.work.dram_write_bytes},
              {"dram_utilization", share(time_at_peak(total.work, hardware))},
              {"sram_conflict_cycles", total.work.sram_conflict_cycles},
              {"sram_peak_bytes", total.work.sram_end},
              {"host_utilization", std::min(1.0, share(facts.host_time))},
              {"bound", bound_of(total, phase, hardware)},
              {"stalls", stalls(total, phase)},
              {"operators", operators(phase, hardware)},
              {"counters", phase.counters}};
  for (const Picoseconds time : phase.step_times) report["token_ms"].push_back(to_ms(time));
  if (!phase.step_times.empty())
    report["sequence_tokens_per_s"] = phase.step_times.size() * 1e3 / to_ms(phase.time);
  return report;
}

}  // namespace vp_npu
