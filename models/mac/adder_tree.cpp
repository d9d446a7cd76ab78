// `cols` dot-product units, each of `rows` multipliers and a pipelined tree of adders. A row of
// activations is broadcast to all of them, so there is no wavefront to fill and drain.
#include <algorithm>

#include "models/mac/formula_mac.hpp"
#include "models/mac/mac_models.hpp"

namespace vp_npu {
namespace {

std::int64_t tree_levels(std::int64_t inputs) {
  std::int64_t levels = 0;
  while ((std::int64_t{1} << levels) < inputs) ++levels;
  return levels;
}

class AdderTreeTiming {
 public:
  explicit AdderTreeTiming(const Parameters& parameters)
      : rows_(parameters.integer("rows")),
        cols_(parameters.integer("cols")),
        load_bytes_per_cycle_(parameters.integer("weight_load_bytes_per_cycle")),
        rows_per_sweep_(parameters.integer("accumulator_rows")),
        tree_cycles_(ceil_div(tree_levels(rows_), parameters.integer("adder_levels_per_cycle"))) {}

  MatmulPasses passes(const Matmul& matmul) const {
    return {ceil_div(matmul.n, cols_), ceil_div(matmul.m, rows_per_sweep_)};
  }

  Cycles cycles(const Matmul& matmul) const {
    if (matmul.m == 0 || matmul.n == 0 || matmul.k == 0) return 0;
    const Cycles per_row = bytes_of(static_cast<DataType>(matmul.a.type));
    const std::int64_t full_sweeps = passes(matmul).b - 1;
    const Cycles last_stream = (matmul.m - full_sweeps * rows_per_sweep_) * per_row;
    const Cycles first_load =
        load_cycles(matmul, std::min(matmul.k, rows_) * std::min(matmul.n, cols_));
    // Nothing hides the first load, and the last fold has no load to wait for.
    return full_sweeps * sweep_cycles(matmul, rows_per_sweep_ * per_row) +
           sweep_cycles(matmul, last_stream) + std::min(first_load, last_stream) + tree_cycles_;
  }

  double peak_macs_per_cycle(DataType activations) const {
    return static_cast<double>(rows_ * cols_) / bytes_of(activations);
  }

 private:
  Cycles load_cycles(const Matmul& matmul, std::int64_t weights) const {
    const auto type =
        static_cast<DataType>(matmul.unpack_type != 0 ? matmul.unpack_type : matmul.b.type);
    return ceil_div(bytes_of(type, weights), load_bytes_per_cycle_);
  }

  // Each fold loads while another streams. One at an edge loads only the weights that it has.
  Cycles sweep_cycles(const Matmul& matmul, Cycles stream) const {
    const auto fold = [&](std::int64_t weights) {
      return weights == 0 ? 0 : std::max(stream, load_cycles(matmul, weights));
    };
    const auto column_of_folds = [&](std::int64_t cols) {
      return matmul.k / rows_ * fold(rows_ * cols) + fold(matmul.k % rows_ * cols);
    };
    return matmul.n / cols_ * column_of_folds(cols_) + column_of_folds(matmul.n % cols_);
  }

  std::int64_t rows_;
  std::int64_t cols_;
  std::int64_t load_bytes_per_cycle_;
  std::int64_t rows_per_sweep_;  // of `a`, for one pass over `b`
  Cycles tree_cycles_;
};

}  // namespace

Implementation adder_tree_mac() {
  return implement_formula_mac<AdderTreeTiming>(
      "adder_tree", "dot-product units that sum a broadcast row in trees of adders",
      {Parameter::integer("adder_levels_per_cycle", 2, 1, 10, "of a tree, between its registers"),
       Parameter::integer("weight_load_bytes_per_cycle", 256, 1, 1 << 24, "of unpacked weights"),
       Parameter::integer("accumulator_rows", 32, 1, 1 << 21,
                          "rows of partial sums; a taller input loads the weights again")});
}

}  // namespace vp_npu
