#include "traces/statistics/phase_report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

std::int64_t dram_bytes(const Work& work) {
  return work.dram_read_bytes + work.dram_write_bytes;
}

Picoseconds time_at_peak(const Work& work, const Hardware& hardware) {
  return std::llround(static_cast<double>(dram_bytes(work)) * 1e3 / hardware.peak_dram_gbps());
}

// The resource that is in use for longest, or "latency" if none is for half of the time.
std::string_view bound_of(const OperatorStatistics& op, const Hardware& hardware) {
  Picoseconds dma = 0;
  Picoseconds sram = 0;
  for (QueueId queue = 0; queue < kMaxQueues; ++queue) {
    const EngineTime& engine = op.engines[queue];
    if (queue >= kFirstDmaQueue) dma = std::max(dma, engine.busy);
    if (engine.on_sram > engine.busy / 4) sram = std::max(sram, engine.busy + engine.on_sram);
  }
  const std::array<std::pair<Picoseconds, std::string_view>, 6> uses{
      {{op.engines[kMacQueue].busy, "mac"},
       {op.engines[kVectorQueue].busy, "vector"},
       {time_at_peak(op.work, hardware), "dram"},
       {dma, "dma"},
       {sram, "sram"},
       {op.time / 2, "latency"}}};
  return std::max_element(uses.begin(), uses.end())->second;
}

Json stalls(const OperatorStatistics& total, int queues) {
  Json engines;
  for (int queue = 0; queue < queues; ++queue) {
    const EngineTime& engine = total.engines[queue];
    Json causes{{"sram", to_ms(engine.on_sram)}, {"dram", to_ms(engine.on_dram)}};
    Picoseconds stalled = engine.on_sram + engine.on_dram;
    for (int cause = 0; cause < queues; ++cause) {
      if (cause != queue) causes[queue_name(cause)] = to_ms(engine.on_queue[cause]);
      stalled += engine.on_queue[cause];
    }
    engines[queue_name(queue)] = {{"busy_ms", to_ms(engine.busy)},
                                  {"stalled_ms", to_ms(stalled)},
                                  {"idle_ms", to_ms(total.time - engine.busy - stalled)},
                                  {"stalled_by_ms", causes}};
  }
  return engines;
}

Json operators(const PhaseStatistics& phase, const Hardware& hardware) {
  Json list = Json::array();
  for (const OperatorStatistics& op : phase.operators) {
    list.push_back({{"name", op.name},
                    {"time_ms", to_ms(op.time)},
                    {"macs", op.work.macs},
                    {"dram_bytes", dram_bytes(op.work)},
                    {"bound", bound_of(op, hardware)}});
  }
  return list;
}

}  // namespace

Json report_phase(const PhaseStatistics& phase, const PhaseFacts& facts, const Hardware& hardware) {
  OperatorStatistics total;
  for (const OperatorStatistics& op : phase.operators) total.add(op);
  const auto to_cycles = [&](Picoseconds time) {
    return std::llround(static_cast<double>(time) * hardware.clock_mhz() / 1e6);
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
              {"mac_busy_cycles", to_cycles(total.engines[kMacQueue].busy)},
              {"mac_utilization", total.work.peak_mac_cycles / to_cycles(phase.time)},
              {"dram_read_bytes", total.work.dram_read_bytes},
              {"dram_write_bytes", total.work.dram_write_bytes},
              {"dram_utilization", share(time_at_peak(total.work, hardware))},
              {"sram_conflict_cycles", total.work.sram_conflict_cycles},
              {"sram_peak_bytes", total.work.sram_end},
              {"energy_mj", nullptr},
              {"avg_power_mw", nullptr},
              {"host_utilization", std::min(1.0, share(facts.host_time))},
              {"bound", bound_of(total, hardware)},
              {"stalls", stalls(total, phase.queues)},
              {"operators", operators(phase, hardware)},
              {"counters", phase.counters}};
  for (const Picoseconds time : phase.step_times) report["token_ms"].push_back(to_ms(time));
  return report;
}

}  // namespace vp_npu
