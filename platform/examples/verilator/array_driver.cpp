#include "array_driver.hpp"

#include <Vsystolic_array.h>

namespace {

std::uint64_t packed(const ArrayDriver::Lanes& lanes) {
  std::uint64_t bits = 0;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    bits |= std::uint64_t{static_cast<std::uint8_t>(lanes[lane])} << 8 * lane;
  return bits;
}

}  // namespace

ArrayDriver::ArrayDriver() : context_(std::make_unique<VerilatedContext>()) {
  context_->threads(1);  // else Verilator starts one for each core of the host
  rtl_ = std::make_unique<Vsystolic_array>(context_.get());
}

ArrayDriver::~ArrayDriver() = default;

// The last row goes in first, because the others push it down.
void ArrayDriver::load(const std::array<Lanes, kSide>& weights) {
  rtl_->load = 1;
  for (auto row = weights.rbegin(); row != weights.rend(); ++row) {
    rtl_->weights = packed(*row);
    tick();
  }
  rtl_->load = 0;
}

std::vector<ArrayDriver::Sums> ArrayDriver::multiply(const std::vector<Lanes>& rows) {
  std::vector<Sums> sums(rows.size());
  std::array<std::size_t, kSide> received{};
  for (std::size_t sent = 0; received.back() < rows.size(); ++sent) {
    rtl_->valid = sent < rows.size();
    rtl_->activations = sent < rows.size() ? packed(rows[sent]) : 0;
    tick();
    for (int col = 0; col < kSide; ++col) {
      if ((rtl_->sums_valid >> col & 1) != 0) sums[received[col]++][col] = rtl_->sums[col];
    }
  }
  return sums;
}

void ArrayDriver::tick() {
  for (const int level : {0, 1}) {
    rtl_->clk = level;
    rtl_->eval();
  }
  ++clock_edges_;
}
