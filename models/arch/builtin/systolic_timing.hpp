// A systolic array of `rows` x `cols` multipliers, weight- or output-stationary.
#pragma once

#include <algorithm>
#include <cmath>

#include "models/arch/config/parameters.hpp"
#include "models/arch/data_type.hpp"
#include "models/arch/isa/footprint.hpp"

namespace vp_npu {

class SystolicTiming {
 public:
  explicit SystolicTiming(const Parameters& parameters)
      : rows_(parameters.integer("rows")),
        cols_(parameters.integer("cols")),
        output_stationary_(parameters.text("dataflow") == "os"),
        overlap_(parameters.flag("overlap_weight_load")),
        load_bytes_per_cycle_(parameters.integer("weight_load_bytes_per_cycle")),
        rows_per_sweep_(output_stationary_ ? rows_ : parameters.integer("accumulator_rows")),
        stretch_(1 / parameters.real("sustained_share")),
        cycles_per_mac_(parameters.real("sustained_macs_per_cycle") == 0
                            ? 0
                            : 1 / std::max(1.0, parameters.real("sustained_macs_per_cycle"))) {}

  MatmulPasses passes(const Matmul& matmul) const {
    return {ceil_div(matmul.n, cols_), ceil_div(matmul.m, rows_per_sweep_)};
  }

  Cycles cycles(const Matmul& matmul) const {
    if (matmul.m == 0 || matmul.n == 0 || matmul.k == 0) return 0;
    const Cycles ideal =
        output_stationary_ ? output_stationary_cycles(matmul) : weight_stationary_cycles(matmul);
    if (stretch_ == 1 && cycles_per_mac_ == 0) return ideal;
    return std::llround(
        std::max(stretch_ * ideal, cycles_per_mac_ * matmul.m * matmul.n * matmul.k));
  }

  double peak_macs_per_cycle(DataType activations) const {
    return static_cast<double>(rows_ * cols_) / cycles_per_input(activations);
  }

 private:
  // The multipliers take 8 bits of an activation a cycle.
  static Cycles cycles_per_input(DataType activations) { return bytes_of(activations); }

  // A wavefront's way from one corner of the array to the other.
  Cycles fill_and_drain() const { return rows_ + cols_ - 2; }

  // Weights enter at their unpacked width, and always across all columns.
  Cycles load_cycles(const Matmul& matmul, std::int64_t weight_rows) const {
    return ceil_div(bytes_of(unpacked_type(matmul), weight_rows * cols_), load_bytes_per_cycle_);
  }

  // A fold is a block of weights. Each sweep over all folds serves as many rows of `a` as there are
  // accumulators.
  Cycles weight_stationary_cycles(const Matmul& matmul) const {
    const Cycles per_row = cycles_per_input(static_cast<DataType>(matmul.a.type));
    const Cycles load = load_cycles(matmul, rows_);
    const auto [column_folds, sweeps] = passes(matmul);
    const std::int64_t folds = ceil_div(matmul.k, rows_) * column_folds;
    if (!overlap_) return folds * (sweeps * (load + fill_and_drain()) + matmul.m * per_row);

    const Cycles full_stream = rows_per_sweep_ * per_row;
    const Cycles last_stream = matmul.m * per_row - (sweeps - 1) * full_stream;
    const Cycles per_fold =
        (sweeps - 1) * std::max(full_stream, load) + std::max(last_stream, load);
    // Nothing hides the first load, and the last fold has no load to wait for.
    return folds * per_fold + std::min(last_stream, load) + fill_and_drain();
  }

  // A fold is a block of outputs, past which all of `k` streams.
  Cycles output_stationary_cycles(const Matmul& matmul) const {
    const Cycles stream =
        std::max(matmul.k * cycles_per_input(static_cast<DataType>(matmul.a.type)),
                 load_cycles(matmul, matmul.k));
    const auto [column_folds, sweeps] = passes(matmul);
    const std::int64_t folds = column_folds * sweeps;
    if (!overlap_) return folds * (stream + fill_and_drain());
    // A fold's results leave a row a cycle while the next fold streams in.
    return (folds - 1) * std::max(stream, rows_) + stream + fill_and_drain();
  }

  std::int64_t rows_;
  std::int64_t cols_;
  bool output_stationary_;
  bool overlap_;
  std::int64_t load_bytes_per_cycle_;
  std::int64_t rows_per_sweep_;  // of `a`, for one pass over `b`
  double stretch_;
  double cycles_per_mac_;  // at least
};

}  // namespace vp_npu
