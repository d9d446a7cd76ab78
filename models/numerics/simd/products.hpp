// MATMUL's inner loops, which keep a block of sums in registers.
#include "models/numerics/simd/lanes.hpp"

#if defined(VP_NPU_SIMD_PRODUCTS) == defined(HWY_TARGET_TOGGLE)
#ifdef VP_NPU_SIMD_PRODUCTS
#undef VP_NPU_SIMD_PRODUCTS
#else
#define VP_NPU_SIMD_PRODUCTS
#endif

#include "models/numerics/simd/elements.hpp"
#include "models/numerics/spans.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {

constexpr std::int64_t kDotsAtOnce = 4;

// Rows of `a` and of their sums, padded to whole vectors and to a multiple of kDotsAtOnce.
struct Block {
  const float* a;
  std::int64_t a_stride;
  float* sums;
  std::int64_t sums_stride;
};

// `b`, with spans of whole vectors.
struct StoredMatrix {
  const std::uint8_t* memory;
  std::int64_t rows;
  std::int64_t pitch;
  const ColumnSpan* first_span;
  const ColumnSpan* spans_end;
  std::int64_t scale_pitch;
  DataType scale_type;
  bool has_zero_points;
};

// The scales that a loop is compiled for. Weights mostly have the second kind.
enum class Scales : std::uint8_t { kNone, kFp16WithoutZeroPoints, kAny };

// One span of one row of `b`.
template <class Format, Scales kScales>
class Weights {
 public:
  HWY_INLINE Weights(const StoredMatrix& b, const ColumnSpan& span, std::int64_t row)
      : bytes_(b.memory + row * b.pitch + span.address), scaling_(scaling_of(b, span, row)) {}

  HWY_INLINE Floats at(std::int64_t col) const { return scaling_(load_lanes<Format>(bytes_, col)); }

 private:
  // The compiler drops a factor of 1 and a zero point of 0.
  static HWY_INLINE Scaling scaling_of(const StoredMatrix& b, const ColumnSpan& span,
                                       std::int64_t row) {
    if (kScales == Scales::kNone) return {splat(1), splat(0)};
    const std::uint8_t* scale = b.memory + row * b.scale_pitch + span.scale_address;
    if (kScales == Scales::kAny) return load_scaling(b.scale_type, scale, b.has_zero_points);
    return load_scaling<Fp16>(scale, false);
  }

  const std::uint8_t* bytes_;
  Scaling scaling_;
};

using Dots = std::array<Floats, kDotsAtOnce>;

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE void add_dots(const Dots& dots, float* sums) {
  for (std::int64_t i = 0; i < kDotsAtOnce; ++i) sums[i] += hn::GetLane(dots[i]);
}

#else

// Adds every four lanes to the same four sums.
template <class Tag>
HWY_INLINE void add_fours(Tag tag, hn::Vec<Tag> lanes, float* sums) {
  if constexpr (hn::MaxLanes(Tag()) == kDotsAtOnce) {
    hn::StoreU(hn::LoadU(tag, sums) + lanes, tag, sums);
  } else {
    const hn::Half<Tag> half;
    add_fours(half, hn::LowerHalf(half, lanes) + hn::UpperHalf(half, lanes), sums);
  }
}

HWY_INLINE Floats interleave_and_add(Floats a, Floats b) {
  return hn::InterleaveLower(kFloats, a, b) + hn::InterleaveUpper(kFloats, a, b);
}

// Summing the lanes of four vectors together takes less than half the steps of one by one.
HWY_INLINE void add_dots(const Dots& dots, float* sums) {
  const Floats even = interleave_and_add(dots[0], dots[2]);
  const Floats odd = interleave_and_add(dots[1], dots[3]);
  add_fours(kFloats, interleave_and_add(even, odd), sums);
}

#endif

// sums[kRows, b.rows] += a * transpose(b)
template <int kRows, class Format, Scales kScales>
HWY_NOINLINE void multiply_transposed(const Block block, const StoredMatrix b) {
  using Row = Weights<Format, kScales>;
  const std::int64_t last = b.rows - 1;
  for (std::int64_t first = 0; first <= last; first += kDotsAtOnce) {
    std::array<Dots, kRows> dots{};
    for (Dots& row : dots) row = {splat(0), splat(0), splat(0), splat(0)};
    for (const ColumnSpan* span = b.first_span; span != b.spans_end; ++span) {
      // Beyond its end `b` repeats its last row, into the padding of the sums.
      const std::array<Row, kDotsAtOnce> weights{
          Row(b, *span, first), Row(b, *span, std::min(first + 1, last)),
          Row(b, *span, std::min(first + 2, last)), Row(b, *span, std::min(first + 3, last))};
      const float* a = block.a + span->first;
      std::int64_t col = 0;
      do {
        HWY_UNROLL(4)
        for (int i = 0; i < kDotsAtOnce; ++i) {
          const Floats weight = weights[i].at(col);
          HWY_UNROLL(4)
          for (int row = 0; row < kRows; ++row)
            dots[row][i] = hn::MulAdd(load(a + row * block.a_stride + col), weight, dots[row][i]);
        }
        col += kLanes;
      } while (col < span->count);
    }
    HWY_UNROLL(4)
    for (int row = 0; row < kRows; ++row)
      add_dots(dots[row], block.sums + row * block.sums_stride + first);
  }
}

// Takes a span's columns from `col` on, kVectors at a time, and the rest in narrower strips.
template <int kRows, int kVectors, class Format, Scales kScales>
HWY_INLINE void multiply_strips(const Block& block, const StoredMatrix& b, const ColumnSpan span,
                                std::int64_t col) {
  for (; col + kVectors * kLanes <= span.count; col += kVectors * kLanes) {
    std::array<Floats, std::size_t{kRows} * kVectors> sums{};
    float* corner = block.sums + span.first + col;
    HWY_UNROLL(16)
    for (int i = 0; i < kRows * kVectors; ++i)
      sums[i] = load(corner + i / kVectors * block.sums_stride + i % kVectors * kLanes);
    for (std::int64_t k = 0; k < b.rows; ++k) {
      const Weights<Format, kScales> weights(b, span, k);
      HWY_UNROLL(4)
      for (int i = 0; i < kVectors; ++i) {
        const Floats weight = weights.at(col + i * kLanes);
        HWY_UNROLL(4)
        for (int row = 0; row < kRows; ++row) {
          Floats& sum = sums[row * kVectors + i];
          sum = hn::MulAdd(splat(block.a[row * block.a_stride + k]), weight, sum);
        }
      }
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kRows * kVectors; ++i)
      store(sums[i], corner + i / kVectors * block.sums_stride + i % kVectors * kLanes);
  }
  if constexpr (kVectors > 1)
    multiply_strips<kRows, kVectors / 2, Format, kScales>(block, b, span, col);
}

// sums[kRows, the spans' columns] += a * b
template <int kRows, class Format, Scales kScales>
HWY_NOINLINE void multiply_upright(const Block block, const StoredMatrix b) {
  for (const ColumnSpan* span = b.first_span; span != b.spans_end; ++span)
    multiply_strips<kRows, 4, Format, kScales>(block, b, *span, 0);
}

}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
