// Clocks the Verilog array, one fold at a time.
#pragma once

#include <Vsystolic_array.h>
#include <array>
#include <cstdint>
#include <vector>

class ArrayDriver {
 public:
  static constexpr std::int64_t kSide = 8;  // ROWS and COLS
  using Lanes = std::array<std::int8_t, kSide>;
  using Sums = std::array<std::int32_t, kSide>;

  std::int64_t clock_edges() const { return clock_edges_; }

  // The last row goes in first, because the others push it down.
  void load(const std::array<Lanes, kSide>& weights) {
    rtl_.load = 1;
    for (auto row = weights.rbegin(); row != weights.rend(); ++row) {
      rtl_.weights = packed(*row);
      tick();
    }
    rtl_.load = 0;
  }

  // Runs until the array has flagged every sum as valid.
  std::vector<Sums> multiply(const std::vector<Lanes>& rows) {
    std::vector<Sums> sums(rows.size());
    std::array<std::size_t, kSide> received{};
    for (std::size_t sent = 0; received.back() < rows.size(); ++sent) {
      rtl_.valid = sent < rows.size();
      rtl_.activations = rtl_.valid != 0 ? packed(rows[sent]) : 0;
      tick();
      for (int col = 0; col < kSide; ++col) {
        if ((rtl_.sums_valid >> col & 1) != 0) sums[received[col]++][col] = rtl_.sums[col];
      }
    }
    return sums;
  }

 private:
  // By default, Verilator starts a thread for each core of the host.
  struct OneThread : VerilatedContext {
    OneThread() { threads(1); }
  };

  static std::uint64_t packed(const Lanes& lanes) {
    std::uint64_t bits = 0;
    for (int lane = 0; lane < kSide; ++lane)
      bits |= std::uint64_t{static_cast<std::uint8_t>(lanes[lane])} << 8 * lane;
    return bits;
  }

  void tick() {
    for (const int level : {0, 1}) {
      rtl_.clk = level;
      rtl_.eval();
    }
    ++clock_edges_;
  }

  OneThread context_;
  Vsystolic_array rtl_{&context_};
  std::int64_t clock_edges_ = 0;
};
