// `cols` dot-product units, each of `rows` multipliers and a pipelined tree of adders. A row of
// activations is broadcast to all of them, so there is no wavefront to fill and drain.
#pragma once

#include <algorithm>

#include "models/arch/config/parameters.hpp"
#include "models/arch/data_type.hpp"
#include "models/arch/isa/footprint.hpp"

namespace vp_npu {

class AdderTreeTiming {
 public:
  explicit AdderTreeTiming(const Parameters& parameters)
      : rows_(parameters.integer("rows")),
        cols_(parameters.integer("cols")),
        load_bytes_per_cycle_(parameters.integer("weight_load_bytes_per_cycle")),
        rows_per_sweep_(parameters.integer("accumulator_rows")),
        tree_cycles_(ceil_div(ceil_log2(rows_), parameters.integer("adder_levels_per_cycle"))) {}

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
    return ceil_div(bytes_of(unpacked_type(matmul), weights), load_bytes_per_cycle_);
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

}  // namespace vp_npu
