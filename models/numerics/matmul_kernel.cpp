#include <algorithm>
#include <vector>

#include "models/numerics/kernels.hpp"
#include "models/numerics/operand_rows.hpp"
#include "models/numerics/scratch.hpp"
#include "models/numerics/spans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/numerics/matmul_kernel.cpp"
#include "models/numerics/simd/products.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {
namespace {

// Rows of `a` that share one decoding of `b`.
constexpr std::int64_t kPanelRows = 128;

// A decoded slice of `b` should leave room in the first-level cache.
constexpr std::int64_t kSliceFloats = 4096;
constexpr std::int64_t kLeastSliceRows = 16;

// Rows of `a` whose sums fit in the registers: AVX2 has 16, and the others 32.
constexpr int kBlockRows = HWY_TARGET == HWY_AVX2 ? 3 : 4;

// Rows that are padded with zeros to whole vectors.
RowBuffer padded_rows(Scratch& scratch, std::int64_t first, std::int64_t rows, std::int64_t cols) {
  const std::int64_t stride = round_up(cols, std::max(kLanes, kDotsAtOnce));
  float* values = scratch.floats(rows * stride);
  for (std::int64_t row = 0; row < rows && stride != cols; ++row)
    std::fill(values + row * stride + cols, values + (row + 1) * stride, 0);
  return {first, rows, cols, values, stride};
}

template <int kRows, class Format, Scales kScales>
void multiply_block(bool transposed, const Block& block, const StoredMatrix& b) {
  if (transposed) return multiply_transposed<kRows, Format, kScales>(block, b);
  multiply_upright<kRows, Format, kScales>(block, b);
}

// One row of `a` uses each weight once, so the weights go straight from their stored form into
// registers. Returns false for the layouts that this cannot take.
bool multiply_stored(const Matmul& matmul, const std::uint8_t* memory, const Block& block,
                     std::vector<ColumnSpan>& spans) {
  const bool transposed = matmul.b_transposed != 0;
  const auto type = static_cast<DataType>(matmul.b.type);
  if (unpacking_rounds(type, static_cast<DataType>(matmul.unpack_type))) return false;
  find_spans(matmul.b, transposed ? matmul.k : matmul.n, spans);
  for (const ColumnSpan& span : spans) {
    if (span.count % kLanes != 0 || span.starts_mid_byte) return false;
  }
  const StoredMatrix b{memory,
                       transposed ? matmul.n : matmul.k,
                       matmul.b.pitch,
                       spans.data(),
                       spans.data() + spans.size(),
                       matmul.b.scale_pitch,
                       static_cast<DataType>(matmul.b.scale_type),
                       matmul.b.zero_points != 0};
  bool done = false;
  with_format(type, [&](auto format) HWY_ATTR {
    using Format = decltype(format);
    if (b.scale_type == DataType::kNone) {
      multiply_block<1, Format, Scales::kNone>(transposed, block, b);
      done = true;
    } else if constexpr (sizeof(typename Format::Stored) == 1) {
      if (b.scale_type == DataType::kFp16 && !b.has_zero_points) {
        multiply_block<1, Format, Scales::kFp16WithoutZeroPoints>(transposed, block, b);
      } else {
        multiply_block<1, Format, Scales::kAny>(transposed, block, b);
      }
      done = true;
    }
  });
  return done;
}

template <int kRows>
void multiply_rows(bool transposed, Block block, std::int64_t rows, const StoredMatrix& b) {
  for (; rows >= kRows; rows -= kRows) {
    multiply_block<kRows, Fp32, Scales::kNone>(transposed, block, b);
    block.a += kRows * block.a_stride;
    block.sums += kRows * block.sums_stride;
  }
  if constexpr (kRows > 1) multiply_rows<kRows - 1>(transposed, block, rows, b);
}

// Decodes `b` a slice of its stored rows at a time, for all `rows` of `a`.
void multiply_decoded(const Matmul& matmul, const std::uint8_t* memory, const Block& block,
                      std::int64_t rows, Scratch& scratch) {
  const bool transposed = matmul.b_transposed != 0;
  const std::int64_t b_rows = transposed ? matmul.n : matmul.k;
  const std::int64_t b_cols = transposed ? matmul.k : matmul.n;
  const std::int64_t slice_rows =
      std::max(round_up(kSliceFloats / b_cols, kDotsAtOnce), kLeastSliceRows);
  RowBuffer slice = padded_rows(scratch, 0, std::min(slice_rows, b_rows), b_cols);
  const ColumnSpan whole_row{0, round_up(b_cols, kLanes)};
  for (; slice.first_row < b_rows; slice.first_row += slice_rows) {
    slice.rows = std::min(slice_rows, b_rows - slice.first_row);
    read_rows(memory, matmul.b, slice, static_cast<DataType>(matmul.unpack_type));
    Block part = block;
    if (transposed) {
      part.sums += slice.first_row;
    } else {
      part.a += slice.first_row;
    }
    multiply_rows<kBlockRows>(
        transposed, part, rows,
        {reinterpret_cast<const std::uint8_t*>(slice.values), slice.rows,
         bytes_of(DataType::kFp32, slice.stride), &whole_row, &whole_row + 1});
  }
}

void multiply(const Matmul& matmul, std::uint8_t* memory, KernelScratch& scratch) {
  for (std::int64_t first = 0; first < matmul.m; first += kPanelRows) {
    const std::int64_t rows = std::min(kPanelRows, matmul.m - first);
    const RowBuffer a = padded_rows(scratch.a, first, rows, matmul.k);
    const RowBuffer sums = padded_rows(scratch.sums, first, rows, matmul.n);
    read_rows(memory, matmul.a, a);
    if (matmul.accumulate != 0) {
      read_rows(memory, matmul.out, sums);
    } else {
      std::fill_n(sums.values, rows * sums.stride, 0.0F);
    }
    const Block block{a.values, a.stride, sums.values, sums.stride};
    if (rows > 1 || !multiply_stored(matmul, memory, block, scratch.spans))
      multiply_decoded(matmul, memory, block, rows, scratch.slice);
    for (std::int64_t row = 0; row < rows; ++row)
      write_row(memory, matmul.out, first + row, matmul.n, sums.values + row * sums.stride);
  }
}

}  // namespace
}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vp_npu {

HWY_EXPORT(multiply);

void compute_matmul(const Matmul& matmul, std::uint8_t* memory, KernelScratch& scratch) {
  if (matmul.n != 0 && matmul.k != 0) HWY_DYNAMIC_DISPATCH(multiply)(matmul, memory, scratch);
}

}  // namespace vp_npu
#endif
