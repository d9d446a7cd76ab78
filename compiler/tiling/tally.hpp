// Adds up what an operator asks of one core's engines and of the DRAM, and turns that into a time
// and an energy.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/tiling/dma_roles.hpp"
#include "models/arch/cost_model.hpp"

namespace vp_npu {

struct Cost {
  double time_ns = 0;
  double dram_ns = 0;
  double least_ns = 0;    // on the busiest resource
  double dram_bytes = 0;  // this and the next for all cores
  double dram_pj = 0;
  double core_pj = 0;

  double events_pj(std::int64_t cores) const { return dram_pj + core_pj * cores; }

  void add(const Cost& other, double count) {
    time_ns += count * other.time_ns;
    dram_ns += count * other.dram_ns;
    least_ns += count * other.least_ns;
    dram_bytes += count * other.dram_bytes;
    dram_pj += count * other.dram_pj;
    core_pj += count * other.core_pj;
  }
};

// How often this core runs a command, and how many cores ask the same of the DRAM meanwhile.
struct Times {
  double count;
  double cores = 1;
};

// Each call adds like commands, and returns the time that they keep their engine busy.
class Tally {
 public:
  Tally(const CostModel& costs, std::int64_t mac_cols) : costs_(costs), mac_cols_(mac_cols) {}

  // `shape` is the side in DRAM.
  double transfer(QueueId queue, Direction direction, const Shape& shape, Times times);
  // A share `cached` of the tiles comes from the weight cache.
  double stream(const DmaRoles& roles, Shape shape, Times times, double cached = 0);
  double copy(QueueId queue, const Shape& shape, double count);
  double matmul(const Matmul& matmul, double count);
  double vector(Opcode opcode, const Vector& vector, double count);

  double dram_ns() const { return dram_ns_; }
  double busiest_ns() const;

  // `serial_ns` is work that cannot overlap with itself; `ramp_ns` fills and drains the pipeline.
  Cost cost(double serial_ns, double ramp_ns) const;

  // For `tiles` tiles that each pass through all the work so far, `in_flight` at a time.
  Cost pipeline_cost(std::int64_t tiles, std::int64_t in_flight) const;

 private:
  double add(QueueId queue, double each_ns, double sram_bytes, double count);

  const CostModel& costs_;
  std::int64_t mac_cols_;
  std::array<double, kMaxQueues> busy_ns_{};
  double dram_ns_ = 0;
  double sram_ns_ = 0;
  double commands_ = 0;
  double dram_bytes_ = 0;
  double activates_ = 0;
  double core_pj_ = 0;
};

// An operand of which only the type matters.
inline Operand typed(DataType type) {
  return {0, static_cast<std::int64_t>(type)};
}

}  // namespace vp_npu
