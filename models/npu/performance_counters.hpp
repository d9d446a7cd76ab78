// The 64-bit counters of the register map.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "firmware/registers.h"
#include "models/common/clock.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

class PerformanceCounters : public Listener {
 public:
  explicit PerformanceCounters(const Clock& clock) : clock_(clock) {}

  static bool has(Address offset) { return offset - VP_NPU_REG_CYCLES < kCount * kBytes; }
  // A high word is as it was when its low word was last read.
  std::uint32_t read(Address offset);
  std::uint32_t peek(Address offset) const;
  void clear();

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;
  void token_written(std::uint32_t token, Picoseconds time) override;

 private:
  static constexpr std::size_t kBytes = 8;
  static constexpr std::size_t kCount = (VP_NPU_REG_TOKENS - VP_NPU_REG_CYCLES) / kBytes + 1;

  static constexpr std::size_t index_of(Address offset) {
    return (offset - VP_NPU_REG_CYCLES) / kBytes;
  }
  std::uint64_t value_of(std::size_t index) const;

  Clock clock_;  // a copy, which keeps the first operating point's frequency
  std::array<std::uint64_t, kCount> counts_{};  // but for the cycles
  std::array<std::uint32_t, kCount> held_{};
  Picoseconds busy_ = 0;
  std::optional<Picoseconds> launched_;
};

}  // namespace vp_npu
