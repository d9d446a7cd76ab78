// How far one tensor is from its reference.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "platform/tensors/tensor.hpp"

namespace vp_npu {

struct TensorShape {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
};

struct Difference {
  TensorId id;
  TensorShape shape;
  TensorShape reference_shape;
  double error = 0;  // the worst row's; infinite for NaN and for unequal shapes
  std::string hint;  // empty if the pattern tells nothing

  // The rest needs equal shapes.
  std::vector<std::int64_t> bad_rows;  // past the tolerance, ascending
  std::int64_t column = 0;             // the worst in the first bad row
  float value = 0;
  float reference_value = 0;

  bool shapes_differ() const {
    return shape.rows != reference_shape.rows || shape.cols != reference_shape.cols;
  }
  bool is_found() const { return shapes_differ() || !bad_rows.empty(); }
};

// The relative L2 error of rows of two tensors with equal columns. A row near zero is judged
// against a hundredth of the reference's median row. NaN, or an infinity on one side, gives
// infinity.
class RowErrors {
 public:
  RowErrors(const Tensor& ours, const Tensor& reference);

  double between(std::int64_t our_row, std::int64_t reference_row) const;

 private:
  const Tensor& ours_;
  const Tensor& reference_;
  std::vector<double> norms_;
};

// All but the hint.
Difference measure_difference(const TensorId& id, const Tensor& ours, const Tensor& reference,
                              double tolerance);

}  // namespace vp_npu
