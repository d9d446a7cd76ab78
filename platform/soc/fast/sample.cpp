#include "platform/soc/fast/sample.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace vp_npu {
namespace {

template <class Visit>
void each_sum(LaunchMeasures& measures, Visit visit) {
  const auto all = [&](auto&... sums) { (visit(sums), ...); };
  const auto all_of_energy = [&](Energy& energy) {
    all(energy.mac, energy.vector, energy.sram, energy.npu_static, energy.dram_transfer,
        energy.dram_activate, energy.dram_background);
  };
  PhaseStatistics& phase = measures.phase;
  all(phase.time, phase.instructions, measures.elapsed, measures.host_time);
  all_of_energy(phase.unclaimed_energy);
  for (auto& [name, count] : phase.counters) visit(count);
  for (OperatorStatistics& op : phase.operators) {
    Work& work = op.work;
    all(op.time, op.commands, work.macs, work.peak_mac_cycles, work.compute_cycles,
        work.sram_conflict_cycles, work.sram_bytes, work.dram_read_bytes, work.dram_write_bytes,
        work.vector_operations);
    all_of_energy(op.energy);
    for (std::int64_t& products : op.products) visit(products);
    for (EngineTime& engine : op.engines) {
      all(engine.busy, engine.on_sram, engine.on_dram, engine.on_other_cores);
      for (int queue = 0; queue < phase.queues; ++queue) visit(engine.on_queue[queue]);
    }
  }
}

}  // namespace

Sample sample_of(LaunchMeasures measures, const LaunchMeasures& shape) {
  Counters counters = shape.phase.counters;
  for (auto& [name, count] : counters) count = measures.phase.counters[name];
  measures.phase.counters = counters;
  std::vector<double> numbers;
  each_sum(measures, [&](auto sum) { numbers.push_back(static_cast<double>(sum)); });
  return {numbers.data(), numbers.size()};
}

double energy_pj(const LaunchMeasures& measures) {
  double sum = measures.phase.unclaimed_energy.total();
  for (const OperatorStatistics& op : measures.phase.operators) sum += op.energy.total();
  return sum;
}

// A difference of two small sums may come out below 0.
LaunchMeasures measures_of(const Sample& sample, LaunchMeasures shape) {
  std::size_t index = 0;
  each_sum(shape, [&](auto& sum) {
    const double value = std::max(0.0, sample[index++]);
    if constexpr (std::is_integral_v<std::remove_reference_t<decltype(sum)>>) {
      sum = std::llround(value);
    } else {
      sum = value;
    }
  });
  return shape;
}

}  // namespace vp_npu
