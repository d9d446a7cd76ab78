#include "platform/tensors/difference_hint.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace vp_npu {
namespace {

struct Evidence {
  const Difference& difference;
  const Tensor& ours;
  const Tensor& reference;
  double tolerance;

  const std::string& name() const { return difference.id.name; }
  std::int64_t row() const { return difference.bad_rows.front(); }
  std::int64_t bad_rows() const { return difference.bad_rows.size(); }
};

template <class Predicate>
std::int64_t count_in_row(const Tensor& tensor, std::int64_t row, Predicate predicate) {
  const auto first = tensor.values.begin() + row * tensor.cols;
  return std::count_if(first, first + tensor.cols, predicate);
}

std::int64_t count_nonzero(const Tensor& tensor, std::int64_t row) {
  return count_in_row(tensor, row, [](float value) { return value != 0; });
}

std::string shape_hint(const Difference& difference) {
  const TensorShape& ours = difference.shape;
  const TensorShape& reference = difference.reference_shape;
  const std::string& name = difference.id.name;
  if (name == "token") return "the prompts differ in length; check special tokens and padding";
  if (ours.rows == reference.cols && ours.cols == reference.rows) return "one side is transposed";
  if ((is_cache(name) && ours.cols == reference.cols) ||
      (name == "mask" && ours.rows == reference.rows)) {
    return "one side has too few positions; dump the whole cache, after the step has written to it";
  }
  if (ours.cols == reference.cols) return "the step has more tokens on one side; check for padding";
  return "the widths differ; check that both ran the same model, and for padded rows";
}

std::string position_hint(const Evidence& seen) {
  const float shift = seen.difference.value - seen.difference.reference_value;
  for (std::int64_t row = 0; row < seen.ours.rows; ++row) {
    if (seen.ours.at(row, 0) - seen.reference.at(row, 0) != shift) {
      return "positions count from 0 through the whole prompt; check chunks and padding";
    }
  }
  return fmt::format("our positions are {} {} the reference's; {}", std::abs(shift),
                     shift > 0 ? "ahead of" : "behind",
                     seen.difference.id.step == 0 ? "the prompt starts at 0"
                                                  : "step s runs at the prompt's length + s - 1");
}

std::string mask_hint(const Evidence& seen) {
  return fmt::format(
      "in row {} ours sees {} positions and the reference {}; check the causal offset, the window "
      "and the unused end of the cache",
      seen.row(), count_nonzero(seen.ours, seen.row()), count_nonzero(seen.reference, seen.row()));
}

std::string not_finite_hint(const Evidence& seen) {
  const auto is_not_finite = [](float value) { return !std::isfinite(value); };
  if (std::isfinite(seen.difference.error)) return {};
  for (const std::int64_t row : seen.difference.bad_rows) {
    const bool in_ours = count_in_row(seen.ours, row, is_not_finite) > 0;
    if (!in_ours && count_in_row(seen.reference, row, is_not_finite) == 0) continue;
    return fmt::format("row {} of {} has NaN or infinity; look for an overflow or unwritten memory",
                       row, in_ours ? "ours" : "the reference");
  }
  return {};
}

std::string moved_row_hint(const Evidence& seen) {
  if (!is_cache(seen.name()) || count_nonzero(seen.ours, seen.row()) == 0) return {};
  const RowErrors errors(seen.ours, seen.reference);
  // A row that is in its place may equal another one, as when a token repeats.
  for (const std::int64_t other : seen.difference.bad_rows) {
    if (errors.between(seen.row(), other) > seen.tolerance) continue;
    return fmt::format(
        "our row {} is the reference's row {}; check the cache's stride and write position",
        seen.row(), other);
  }
  return {};
}

std::string zero_row_hint(const Evidence& seen) {
  const bool in_ours = count_nonzero(seen.ours, seen.row()) == 0;
  if (!in_ours && count_nonzero(seen.reference, seen.row()) > 0) return {};
  return fmt::format("row {} of {} is all zeros; it was never written, or was written elsewhere",
                     seen.row(), in_ours ? "ours" : "the reference");
}

// Whether ours is factor * reference + shift, by least squares.
std::string scale_hint(const Evidence& seen) {
  constexpr std::size_t kFewestValues = 8;
  const std::vector<float>& x = seen.reference.values;
  const std::vector<float>& y = seen.ours.values;
  if (x.size() < kFewestValues || seen.bad_rows() < seen.ours.rows) return {};
  double mean_x = 0;
  double mean_y = 0;
  for (std::size_t at = 0; at < x.size(); ++at) {
    mean_x += static_cast<double>(x[at]) / x.size();
    mean_y += static_cast<double>(y[at]) / x.size();
  }
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (std::size_t at = 0; at < x.size(); ++at) {
    xx += (x[at] - mean_x) * (x[at] - mean_x);
    xy += (x[at] - mean_x) * (y[at] - mean_y);
    yy += (y[at] - mean_y) * (y[at] - mean_y);
  }
  if (xx == 0 || yy == 0) return {};
  // Rounding noise also fits a line, but is not explained by it.
  const double unexplained = std::min({seen.tolerance, seen.difference.error / 10, 0.05});
  if (1 - xy * xy / (xx * yy) > unexplained * unexplained) return {};
  const double factor = xy / xx;
  return fmt::format("ours is {:.4g} * reference {:+.4g}; check the scale and the offset", factor,
                     mean_y - factor * mean_x);
}

std::string cache_rows_hint(const Evidence& seen) {
  const std::int64_t rows = seen.ours.rows;
  if (!is_cache(seen.name()) || seen.bad_rows() == rows) return {};
  if (seen.difference.id.step > 0 && seen.row() == rows - 1) {
    return "only the row that this step wrote differs; check its position and where it is written";
  }
  if (seen.row() == 1 && seen.bad_rows() == rows - 1) {
    return fmt::format("only position 0 agrees; check the cache's stride{}",
                       seen.name() == "k_cache" ? ", and the rotary base and pairing" : "");
  }
  return "only some positions differ; check the cache's stride and what overwrites it";
}

std::string rounding_hint(const Evidence& seen) {
  if (seen.difference.error > 2 * seen.tolerance) return {};
  return "the error is under twice the tolerance, which may be rounding; try a larger --tolerance";
}

}  // namespace

std::string hint_for(const Difference& difference, const Tensor& ours, const Tensor& reference,
                     double tolerance) {
  if (difference.shapes_differ()) return shape_hint(difference);
  const Evidence seen{difference, ours, reference, tolerance};
  if (seen.name() == "token") {
    return difference.id.step == 0
               ? "the prompts differ; check special tokens and the chat format"
               : "the two runs chose different tokens, so later steps cannot be compared";
  }
  if (seen.name() == "position") return position_hint(seen);
  if (seen.name() == "mask") return mask_hint(seen);
  for (const auto rule : {not_finite_hint, zero_row_hint, scale_hint, rounding_hint, moved_row_hint,
                          cache_rows_hint}) {
    if (std::string hint = rule(seen); !hint.empty()) return hint;
  }
  return {};
}

}  // namespace vp_npu
