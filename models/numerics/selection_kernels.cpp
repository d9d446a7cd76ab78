#include "models/numerics/selection_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"

namespace vp_npu {
namespace {

constexpr float kMinusInfinity = -std::numeric_limits<float>::infinity();

bool ranks_before(const RankedValue& a, const RankedValue& b) {
  return a.value > b.value || (a.value == b.value && a.index < b.index);
}

std::uint8_t* index_at(std::uint8_t* memory, const Operand& operand, std::int64_t row,
                       std::int64_t col) {
  return memory + operand.address + row * operand.pitch + bytes_of(DataType::kInt32, col);
}

std::int32_t index_of_column(const Vector& vector, std::int64_t col) {
  return static_cast<std::int32_t>(vector.first_index + col);
}

const float* read_a(const Vector& vector, const std::uint8_t* memory, std::int64_t row,
                    KernelScratch& scratch) {
  float* a = scratch.spare_row.floats(vector.cols);
  read_row(memory, vector.a, row, vector.cols, a);
  return a;
}

void offer(const Vector& vector, std::uint8_t* memory, std::int64_t row, RankedValue candidate) {
  if (vector.accumulate != 0) {
    float best = 0;
    read_row(memory, vector.b, row, 1, &best);
    if (candidate.value <= best) return;
  }
  encode_int32(candidate.index, index_at(memory, vector.out, row, 0));
  write_row(memory, vector.b, row, 1, &candidate.value);
}

// The first output of the SplitMix64 generator from `state`.
std::uint64_t split_mix(std::uint64_t state) {
  state += 0x9E3779B97F4A7C15;
  state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9;
  state = (state ^ state >> 27) * 0x94D049BB133111EB;
  return state ^ state >> 31;
}

double gumbel_noise(std::uint64_t hash) {
  const double uniform = (static_cast<double>(hash >> 12) + 0.5) * 0x1p-52;
  return -std::log(-std::log(uniform));
}

// -log(-log(u)) is below -log(1 - u), which the hash's leading ones bound without a logarithm.
double gumbel_noise_bound(std::uint64_t hash) {
  constexpr double kAboveLog2 = 0.7;
  return kAboveLog2 * (__builtin_clzll(~hash | 1) + 1);
}

}  // namespace

void compute_argmax(const Vector& vector, std::uint8_t* memory, KernelScratch& scratch) {
  for (std::int64_t row = 0; row < vector.rows; ++row) {
    const float* a = read_a(vector, memory, row, scratch);
    RankedValue best{kMinusInfinity, index_of_column(vector, 0)};
    for (std::int64_t col = 0; col < vector.cols; ++col) {
      if (a[col] > best.value) best = {a[col], index_of_column(vector, col)};
    }
    offer(vector, memory, row, best);
  }
}

void compute_sample(const Vector& vector, std::uint8_t* memory, KernelScratch& scratch) {
  const double alpha = float_of_field(vector.alpha);
  for (std::int64_t row = 0; row < vector.rows; ++row) {
    const float* a = read_a(vector, memory, row, scratch);
    const auto index_of = [&](std::int64_t col) {
      return vector.c.type != 0 ? decode_int32(index_at(memory, vector.c, row, col))
                                : index_of_column(vector, col);
    };
    const std::uint64_t row_hash = split_mix(split_mix(vector.seed) + row);
    RankedValue best{kMinusInfinity, index_of(0)};
    for (std::int64_t col = 0; col < vector.cols; ++col) {
      const std::int32_t index = index_of(col);
      const std::uint64_t hash = split_mix(row_hash + static_cast<std::uint32_t>(index));
      if (alpha * a[col] + gumbel_noise_bound(hash) <= best.value) continue;
      const auto score = static_cast<float>(alpha * a[col] + gumbel_noise(hash));
      if (score > best.value) best = {score, index};
    }
    offer(vector, memory, row, best);
  }
}

void compute_top_k(const Vector& vector, std::uint8_t* memory, KernelScratch& scratch) {
  std::vector<RankedValue>& kept = scratch.candidates;  // a heap, with the weakest on top
  float* values = scratch.operands[0].floats(vector.width);
  for (std::int64_t row = 0; row < vector.rows; ++row) {
    kept.assign(vector.width, {kMinusInfinity, 0});
    if (vector.accumulate != 0) {
      read_row(memory, vector.b, row, vector.width, values);
      for (std::int64_t i = 0; i < vector.width; ++i) {
        if (std::isnan(values[i])) continue;
        kept[i] = {values[i], decode_int32(index_at(memory, vector.out, row, i))};
      }
      std::make_heap(kept.begin(), kept.end(), ranks_before);
    }
    const float* a = read_a(vector, memory, row, scratch);
    for (std::int64_t col = 0; col < vector.cols; ++col) {
      const RankedValue candidate{a[col], index_of_column(vector, col)};
      if (!ranks_before(candidate, kept.front())) continue;
      std::pop_heap(kept.begin(), kept.end(), ranks_before);
      kept.back() = candidate;
      std::push_heap(kept.begin(), kept.end(), ranks_before);
    }
    std::sort_heap(kept.begin(), kept.end(), ranks_before);
    for (std::int64_t i = 0; i < vector.width; ++i) {
      values[i] = kept[i].value;
      encode_int32(kept[i].index, index_at(memory, vector.out, row, i));
    }
    write_row(memory, vector.b, row, vector.width, values);
  }
}

}  // namespace vp_npu
