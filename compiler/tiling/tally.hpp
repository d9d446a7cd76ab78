// Adds up what an operator asks of each engine, and turns that into a time.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/tiling/dma_roles.hpp"
#include "models/arch/cost_model.hpp"

namespace vp_npu {

struct Cost {
  double time_ns = 0;
  double dram_ns = 0;
};

// Each call adds `count` like commands, and returns the time that they keep their engine busy.
class Tally {
 public:
  explicit Tally(const CostModel& costs) : costs_(costs) {}

  // `shape` is the side in DRAM.
  double transfer(QueueId queue, Direction direction, const Shape& shape, double count);
  double stream(const DmaRoles& roles, Shape shape, double count);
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
  double add(QueueId queue, double each_ns, double count);

  const CostModel& costs_;
  std::array<double, kMaxQueues> busy_ns_{};
  double dram_ns_ = 0;
  double commands_ = 0;
};

// An operand of which only the type matters.
inline Operand typed(DataType type) {
  return {0, static_cast<std::int64_t>(type)};
}

}  // namespace vp_npu
