#include "compiler/tiling/tally.hpp"

#include <algorithm>
#include <numeric>

#include "models/arch/builtin/simd_timing.hpp"
#include "models/arch/isa/vector_operands.hpp"

namespace vp_npu {
namespace {

double bytes_in(const Operand& operand, std::int64_t rows, std::int64_t cols) {
  return static_cast<double>(rows) * bytes_of(static_cast<DataType>(operand.type), cols);
}

}  // namespace

double Tally::transfer(QueueId queue, Direction direction, const Shape& shape, Times times) {
  const Shape merged = shape.merged();
  const double in_dram_ns = costs_.dram_busy_ns(direction, merged);
  const double on_bus_ns = merged.bytes() / costs_.interconnect_bytes_per_cycle * costs_.cycle_ns;
  // Another core's transfer closes the rows that this one would have found open.
  const double shared_ns =
      std::max(in_dram_ns + (times.cores > 1 ? costs_.dram_latency_ns : 0), on_bus_ns);
  const double latency_ns =
      costs_.dram_latency_ns +
      (costs_.dma_setup_cycles + costs_.interconnect_latency_cycles) * costs_.cycle_ns;
  const double alone_ns =
      latency_ns + std::max(shared_ns, costs_.dma_cycles(merged) * costs_.cycle_ns);
  dram_ns_ += shared_ns * times.count * times.cores;
  dram_bytes_ += merged.bytes() * times.count * times.cores;
  if (costs_.dram_activates)
    activates_ += costs_.dram_activates(direction, merged) * times.count * times.cores;
  return add(queue, std::max(alone_ns, shared_ns * times.cores), merged.bytes(), times.count);
}

double Tally::stream(const DmaRoles& roles, Shape shape, Times times, double cached) {
  const std::int64_t lanes = roles.stream_lanes();
  shape.run_bytes = ceil_div(shape.run_bytes, lanes);
  double busy_ns = 0;
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    const auto queue = static_cast<QueueId>(kFirstDmaQueue + lane);
    busy_ns = transfer(queue, Direction::kRead, shape, {times.count * (1 - cached), times.cores});
    if (cached == 0) continue;
    const double cycles =
        std::max<double>(costs_.dma_cycles(shape.merged()),
                         shape.bytes() * lanes * times.cores / costs_.weight_cache_bytes_per_cycle);
    busy_ns += add(
        queue, (costs_.dma_setup_cycles + costs_.link_latency_cycles + cycles) * costs_.cycle_ns,
        shape.bytes(), times.count * cached);
  }
  return busy_ns;
}

double Tally::copy(QueueId queue, const Shape& shape, double count) {
  const Cycles cycles =
      costs_.dma_setup_cycles + costs_.link_latency_cycles + costs_.dma_cycles(shape.merged());
  return add(queue, cycles * costs_.cycle_ns, 2.0 * shape.bytes(), count);
}

double Tally::matmul(const Matmul& matmul, double count) {
  const double bytes = bytes_in(matmul.a, matmul.m, matmul.k) * ceil_div(matmul.n, mac_cols_) +
                       bytes_in(matmul.b, matmul.n, matmul.k) +
                       bytes_in(matmul.out, matmul.m, matmul.n) * (matmul.accumulate != 0 ? 2 : 1);
  core_pj_ += count * matmul.m * matmul.n * matmul.k * costs_.energy.of(mac_kind(matmul));
  return add(kMacQueue, costs_.matmul_cycles(matmul) * costs_.cycle_ns, bytes, count);
}

double Tally::vector(Opcode opcode, const Vector& vector, double count) {
  double bytes = 0;
  for (const VectorOperand& use : operands_of(opcode, vector))
    bytes += bytes_in(*use.operand, vector.rows, use.cols) *
             ((use.read ? 1 : 0) + (use.written ? 1 : 0));
  core_pj_ += count * vector_operations(opcode, vector) * costs_.energy.vector_operation_pj;
  return add(kVectorQueue, costs_.vector_cycles(opcode, vector) * costs_.cycle_ns, bytes, count);
}

double Tally::add(QueueId queue, double each_ns, double sram_bytes, double count) {
  const double in_sram_ns = sram_bytes / costs_.sram_bytes_per_cycle * costs_.cycle_ns;
  const double busy_ns = std::max(each_ns, in_sram_ns) * count;
  commands_ += count;
  core_pj_ += count * sram_bytes * costs_.energy.sram_byte_pj;
  sram_ns_ += in_sram_ns * count;
  busy_ns_[queue] += busy_ns;
  return busy_ns;
}

double Tally::busiest_ns() const {
  // Loops and tile sizes take about one scalar instruction for each command.
  const double issue_ns = 2 * commands_ * costs_.issue_cycles * costs_.cycle_ns;
  return std::max(
      {dram_ns_, sram_ns_, issue_ns, *std::max_element(busy_ns_.begin(), busy_ns_.end())});
}

Cost Tally::cost(double serial_ns, double ramp_ns) const {
  const double launch_ns = costs_.operator_cycles * costs_.cycle_ns;
  const double least_ns = busiest_ns();
  return {launch_ns + std::max(least_ns, serial_ns) + ramp_ns,
          dram_ns_,
          launch_ns + least_ns,
          dram_bytes_,
          dram_bytes_ * costs_.energy.dram_byte_pj + activates_ * costs_.energy.activate_pj,
          core_pj_};
}

Cost Tally::pipeline_cost(std::int64_t tiles, std::int64_t in_flight) const {
  const double all_ns = std::accumulate(busy_ns_.begin(), busy_ns_.end(), 0.0);
  const double steady_ns = std::max(busiest_ns(), all_ns / in_flight);
  return cost(steady_ns, std::max(0.0, all_ns - steady_ns) / tiles);
}

}  // namespace vp_npu
