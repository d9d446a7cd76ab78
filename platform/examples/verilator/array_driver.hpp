// Clocks the Verilog array, one fold at a time. Verilator's headers stay behind this one, because
// they change their meaning after SystemC's.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

class VerilatedContext;
class Vsystolic_array;

class ArrayDriver {
 public:
  static constexpr std::int64_t kSide = 8;  // ROWS and COLS
  using Lanes = std::array<std::int8_t, kSide>;
  using Sums = std::array<std::int32_t, kSide>;

  ArrayDriver();
  ~ArrayDriver();

  void load(const std::array<Lanes, kSide>& weights);

  // Runs until the array has flagged every sum as valid.
  std::vector<Sums> multiply(const std::vector<Lanes>& rows);

  std::int64_t clock_edges() const { return clock_edges_; }

 private:
  void tick();

  std::unique_ptr<VerilatedContext> context_;
  std::unique_ptr<Vsystolic_array> rtl_;
  std::int64_t clock_edges_ = 0;
};
