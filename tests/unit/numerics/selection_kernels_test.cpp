#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/unit/numerics/kernel_memory.hpp"

namespace vp_npu::test {
namespace {

TEST_CASE("ARGMAX keeps the first largest value over several tiles", "[kernels]") {
  constexpr Index kFirst = (1 << 24) + 1;  // no float holds it
  const std::vector<std::vector<double>> logits{
      {-3, -1, -1, -2, -1, -5}, {NAN, 1, 0, 2, 7, 7}, {4, 0, NAN, NAN, NAN, NAN}};
  Memory memory;
  Vector vector{3, 3};
  vector.out = memory.indices(3, 1);
  vector.b = memory.fp32(3, 1, noise(1));
  for (const Index first : {0, 3}) {
    vector.a = memory.fp32(3, 3, [&](Index row, Index col) { return logits[row][first + col]; });
    vector.accumulate = first > 0;
    vector.first_index = kFirst + first;
    compute_vector(Opcode::kArgmax, vector, memory.bytes.data());
  }
  const std::vector<Index> winners{1, 4, 0};
  for (Index row = 0; row < 3; ++row) {
    CHECK(memory.index_at(vector.out, row) == kFirst + winners[row]);
    CHECK(memory.at(vector.b, row, 0) == logits[row][winners[row]]);
  }
}

TEST_CASE("TOP_K over tiles equals a stable sort", "[kernels]") {
  check_property(200, [] {
    constexpr Index kFirst = (1 << 24) + 1;
    const Index tile = pick(1, 20);
    std::vector<double> logits(tile * pick(1, 4));
    for (double& logit : logits) logit = pick_one<double>({NAN, -INFINITY, -1, 0, 1, 2, 3, 4});
    const auto cols = static_cast<Index>(logits.size());
    Memory memory;
    Vector vector{2, tile};
    vector.width = pick(1, 25);
    vector.out = memory.indices(2, vector.width);
    vector.b = memory.fp32(2, vector.width, noise(1));
    for (Index first = 0; first < cols; first += tile) {
      vector.a =
          memory.fp32(2, tile, [&](Index row, Index col) { return logits[first + col] + row; });
      vector.accumulate = first;
      vector.first_index = kFirst + first;
      compute_vector(Opcode::kTopK, vector, memory.bytes.data());
    }
    std::vector<Index> order;
    for (Index col = 0; col < cols; ++col) {
      if (std::isfinite(logits[col])) order.push_back(col);
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return logits[a] > logits[b]; });
    for (Index i = 0; i < vector.width; ++i) {
      const bool filled = i < static_cast<Index>(order.size());
      RC_ASSERT(memory.index_at(vector.out, 1, i) == (filled ? kFirst + order[i] : 0));
      RC_ASSERT(memory.at(vector.b, 1, i) == (filled ? logits[order[i]] + 1 : -INFINITY));
    }
  });
}

// Every row has the same logits.
Vector sampler(Memory& memory, Index rows, Index cols, const Formula& logits) {
  Vector vector{rows, cols, memory.indices(rows, 1), memory.fp32(1, cols, logits),
                memory.fp32(rows, 1, noise(1))};
  vector.a.pitch = 0;
  vector.alpha = float_field(0.75);
  return vector;
}

TEST_CASE("SAMPLE draws from the softmax, over rows and over consecutive seeds", "[kernels]") {
  constexpr Index kDraws = 20000;
  constexpr Index kCols = 13;
  constexpr double kChiSquaredLimit = 29.59;  // 10 degrees of freedom, p = 0.001
  const Formula logits = [](Index row, Index col) {
    return col == 0 ? NAN : col == 1 ? -INFINITY : noise(1)(row, col);
  };
  const auto weight = [&](Index col) { return col < 2 ? 0 : std::exp(0.75 * logits(0, col)); };
  for (const Index rows : {Index{1}, kDraws}) {
    Memory memory;
    Vector vector = sampler(memory, rows, kCols, logits);
    std::vector<Index> counts(kCols);
    for (; vector.seed < kDraws / rows; ++vector.seed) {
      compute_vector(Opcode::kSample, vector, memory.bytes.data());
      for (Index row = 0; row < rows; ++row) ++counts.at(memory.index_at(vector.out, row));
    }
    CHECK(counts[0] + counts[1] == 0);
    CHECK(sum_over(kCols - 2, [&](Index i) {
            const double expected = kDraws * weight(i + 2) / sum_over(kCols, weight);
            return std::pow(counts[i + 2] - expected, 2) / expected;
          }) < kChiSquaredLimit);
  }
}

TEST_CASE("SAMPLE depends on the indices, not on their tiles or order", "[kernels]") {
  check_property(100, [] {
    constexpr Index kRows = 4;
    const Index tile = pick(1, 20);
    const Index cols = tile * pick(1, 4);
    Memory memory;
    Vector whole = sampler(memory, kRows, cols, noise(2));
    whole.seed = pick(-9, 9) * 0x123456789ABCDEF;
    whole.first_index = 1000;
    compute_vector(Opcode::kSample, whole, memory.bytes.data());

    Vector part = sampler(memory, kRows, tile, noise(2));
    part.seed = whole.seed;
    part.c = memory.indices(1, tile);
    part.c.pitch = 0;
    for (Index last = cols - 1; last >= 0; last -= tile, part.accumulate = 1) {
      memory.fill(part.a, 1, tile, [&](Index row, Index col) { return noise(2)(row, last - col); });
      for (Index col = 0; col < tile; ++col)
        encode_int32(1000 + last - col, memory.index_bytes(part.c, 0, col));
      compute_vector(Opcode::kSample, part, memory.bytes.data());
    }
    for (Index row = 0; row < kRows; ++row)
      RC_ASSERT(memory.index_at(part.out, row) == memory.index_at(whole.out, row));
  });
}

TEST_CASE("SAMPLE's noise is the documented hash", "[kernels]") {
  Memory memory;
  Vector vector = sampler(memory, 2, 50, [](Index, Index) { return 0; });
  vector.seed = -3;
  vector.first_index = 7;
  compute_vector(Opcode::kSample, vector, memory.bytes.data());
  // From the manual's formulas, in Python.
  CHECK(memory.index_at(vector.out, 1) == 55);
  CHECK(std::abs(memory.at(vector.b, 1, 0) - 3.5463925) < 1e-6);
}

}  // namespace
}  // namespace vp_npu::test
