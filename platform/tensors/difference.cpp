#include "platform/tensors/difference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace vp_npu {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kShareOfMedianRow = 0.01;
// Per element, for a reference that is zero throughout.
constexpr double kSmallestMagnitude = 1e-12;

// Equal infinities agree, as in logits that were ruled out.
double distance(float value, float reference) {
  if (value == reference) return 0;
  const double gap = std::abs(static_cast<double>(value) - reference);
  return std::isnan(gap) ? kInfinity : gap;
}

}  // namespace

RowErrors::RowErrors(const Tensor& ours, const Tensor& reference)
    : ours_(ours), reference_(reference), norms_(reference.rows) {
  for (std::int64_t row = 0; row < reference.rows; ++row) {
    double squares = 0;
    for (std::int64_t col = 0; col < reference.cols; ++col) {
      const double value = reference.at(row, col);
      if (std::isfinite(value)) squares += value * value;
    }
    norms_[row] = std::sqrt(squares);
  }
  std::vector<double> sorted = norms_;
  std::sort(sorted.begin(), sorted.end());
  const double median = sorted.empty() ? 0 : sorted[sorted.size() / 2];
  const double least =
      std::max(kShareOfMedianRow * median, kSmallestMagnitude * std::sqrt(reference.cols));
  for (double& norm : norms_) norm = std::max(norm, least);
}

double RowErrors::between(std::int64_t our_row, std::int64_t reference_row) const {
  double squares = 0;
  for (std::int64_t col = 0; col < ours_.cols; ++col) {
    const double gap = distance(ours_.at(our_row, col), reference_.at(reference_row, col));
    squares += gap * gap;
  }
  return std::sqrt(squares) / norms_[reference_row];
}

Difference measure_difference(const TensorId& id, const Tensor& ours, const Tensor& reference,
                              double tolerance) {
  Difference difference{id, {ours.rows, ours.cols}, {reference.rows, reference.cols}};
  if (difference.shapes_differ()) {
    difference.error = kInfinity;
    return difference;
  }
  const RowErrors errors(ours, reference);
  const double limit = is_exact(id.name) ? 0 : tolerance;
  for (std::int64_t row = 0; row < ours.rows; ++row) {
    const double error = errors.between(row, row);
    difference.error = std::max(difference.error, error);
    if (error > limit) difference.bad_rows.push_back(row);
  }
  if (difference.bad_rows.empty()) return difference;

  const std::int64_t row = difference.bad_rows.front();
  const auto gap = [&](std::int64_t col) {
    return distance(ours.at(row, col), reference.at(row, col));
  };
  for (std::int64_t col = 1; col < ours.cols; ++col) {
    if (gap(col) > gap(difference.column)) difference.column = col;
  }
  difference.value = ours.at(row, difference.column);
  difference.reference_value = reference.at(row, difference.column);
  return difference;
}

}  // namespace vp_npu
