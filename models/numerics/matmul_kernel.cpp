#include <algorithm>
#include <vector>

#include "models/numerics/dot_product.hpp"
#include "models/numerics/kernels.hpp"
#include "models/numerics/operand_rows.hpp"

namespace vp_npu {
namespace {

// Rows of `a` that share one decoding of `b`.
constexpr std::int64_t kPanelRows = 64;

// sums[rows, n] += a[rows, k] * b
void multiply_panel(const Matmul& matmul, const std::uint8_t* memory, const float* a,
                    std::int64_t rows, float* sums) {
  const std::int64_t n = matmul.n;
  const std::int64_t k = matmul.k;
  const bool transposed = matmul.b_transposed != 0;
  std::vector<float> b(transposed ? k : n);
  for (std::int64_t b_row = 0; b_row < (transposed ? n : k); ++b_row) {
    read_row(memory, matmul.b, b_row, transposed ? k : n, b.data(),
             static_cast<DataType>(matmul.unpack_type));
    for (std::int64_t row = 0; row < rows; ++row) {
      float* out = sums + row * n;
      if (transposed) {
        out[b_row] += dot_product(a + row * k, b.data(), k);
      } else {
        const float factor = a[row * k + b_row];
        for (std::int64_t col = 0; col < n; ++col) out[col] += factor * b[col];
      }
    }
  }
}

}  // namespace

void compute_matmul(const Matmul& matmul, std::uint8_t* memory) {
  const std::int64_t n = matmul.n;
  const std::int64_t k = matmul.k;
  if (n == 0 || k == 0) return;
  std::vector<float> a;
  std::vector<float> sums;
  for (std::int64_t first = 0; first < matmul.m; first += kPanelRows) {
    const std::int64_t rows = std::min(kPanelRows, matmul.m - first);
    a.resize(rows * k);
    sums.assign(rows * n, 0);
    for (std::int64_t row = 0; row < rows; ++row) {
      read_row(memory, matmul.a, first + row, k, &a[row * k]);
      if (matmul.accumulate != 0) read_row(memory, matmul.out, first + row, n, &sums[row * n]);
    }
    multiply_panel(matmul, memory, a.data(), rows, sums.data());
    for (std::int64_t row = 0; row < rows; ++row) {
      write_row(memory, matmul.out, first + row, n, &sums[row * n]);
    }
  }
}

}  // namespace vp_npu
