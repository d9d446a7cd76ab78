#include "compiler/tiling/tally.hpp"

#include <algorithm>
#include <numeric>

namespace vp_npu {

double Tally::transfer(QueueId queue, Direction direction, const Shape& shape, double count) {
  const Shape merged = shape.merged();
  const double in_dram_ns = costs_.dram_busy_ns(direction, merged);
  const double on_chip_cycles = std::max<double>(
      costs_.dma_cycles(merged), merged.bytes() / costs_.interconnect_bytes_per_cycle);
  const double latency_ns =
      costs_.dram_latency_ns +
      (costs_.dma_setup_cycles + costs_.interconnect_latency_cycles) * costs_.cycle_ns;
  dram_ns_ += in_dram_ns * count;
  return add(queue, latency_ns + std::max(in_dram_ns, on_chip_cycles * costs_.cycle_ns), count);
}

double Tally::stream(const DmaRoles& roles, Shape shape, double count) {
  const std::int64_t lanes = roles.stream_lanes();
  shape.run_bytes = ceil_div(shape.run_bytes, lanes);
  double busy_ns = 0;
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    busy_ns = transfer(kFirstDmaQueue + lane, Direction::kRead, shape, count);
  }
  return busy_ns;
}

double Tally::copy(QueueId queue, const Shape& shape, double count) {
  return add(queue, (costs_.dma_setup_cycles + costs_.dma_cycles(shape.merged())) * costs_.cycle_ns,
             count);
}

double Tally::matmul(const Matmul& matmul, double count) {
  return add(kMacQueue, costs_.matmul_cycles(matmul) * costs_.cycle_ns, count);
}

double Tally::vector(Opcode opcode, const Vector& vector, double count) {
  return add(kVectorQueue, costs_.vector_cycles(opcode, vector) * costs_.cycle_ns, count);
}

double Tally::add(QueueId queue, double each_ns, double count) {
  commands_ += count;
  busy_ns_[queue] += each_ns * count;
  return each_ns * count;
}

double Tally::busiest_ns() const {
  // Loops and tile sizes take about one scalar instruction for each command.
  const double issue_ns = 2 * commands_ * costs_.issue_cycles * costs_.cycle_ns;
  return std::max({dram_ns_, issue_ns, *std::max_element(busy_ns_.begin(), busy_ns_.end())});
}

Cost Tally::cost(double serial_ns, double ramp_ns) const {
  const double launch_ns = costs_.operator_cycles * costs_.cycle_ns;
  return {launch_ns + std::max(busiest_ns(), serial_ns) + ramp_ns, dram_ns_};
}

Cost Tally::pipeline_cost(std::int64_t tiles, std::int64_t in_flight) const {
  const double all_ns = std::accumulate(busy_ns_.begin(), busy_ns_.end(), 0.0);
  const double steady_ns = std::max(busiest_ns(), all_ns / in_flight);
  return cost(steady_ns, std::max(0.0, all_ns - steady_ns) / tiles);
}

}  // namespace vp_npu
