// A value that the sequencer works out at issue: a sum of registers times factors.
#pragma once

#include <cstdint>
#include <map>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/instruction.hpp"

namespace vp_npu {

class Expr {
 public:
  Expr() = default;
  // Implicit, so that constants and types read naturally in a command's fields.
  Expr(std::int64_t constant) { add(kOneRegister, constant); }
  Expr(DataType type) : Expr(static_cast<std::int64_t>(type)) {}

  static Expr of_register(std::uint8_t reg) {
    Expr value;
    value.add(reg, 1);
    return value;
  }

  bool is_constant() const { return factors_.size() == factors_.count(kOneRegister); }
  // Only if it is one.
  std::int64_t constant() const { return factors_.empty() ? 0 : factors_.begin()->second; }
  const std::map<std::uint8_t, std::int64_t>& factors() const { return factors_; }

  friend Expr operator+(Expr sum, const Expr& term) {
    for (const auto& [reg, factor] : term.factors_) sum.add(reg, factor);
    return sum;
  }
  friend Expr operator*(const Expr& value, std::int64_t scale) {
    Expr product;
    for (const auto& [reg, factor] : value.factors_) product.add(reg, factor * scale);
    return product;
  }
  friend Expr operator-(const Expr& value, const Expr& term) { return value + term * -1; }

 private:
  void add(std::uint8_t reg, std::int64_t factor) {
    if ((factors_[reg] += factor) == 0) factors_.erase(reg);
  }

  std::map<std::uint8_t, std::int64_t> factors_;  // none is 0
};

// A range of rows, columns or panels.
struct Span {
  Expr first;
  Expr count;
};

}  // namespace vp_npu
