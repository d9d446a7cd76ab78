// Arithmetic on whole rows of floats, in place.
#include "models/numerics/simd/lanes.hpp"

#if defined(VP_NPU_SIMD_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef VP_NPU_SIMD_ROWS
#undef VP_NPU_SIMD_ROWS
#else
#define VP_NPU_SIMD_ROWS
#endif

#include "models/numerics/simd/functions.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {

// A view.
struct Row {
  float* values;
  std::int64_t size;

  Row part(std::int64_t first, std::int64_t end) const { return {values + first, end - first}; }
};

template <class Function>
void transform(Row row, Function function) {
  map_lanes(row.size, row.values, function, row.values);
}

inline void fill(Row row, float value) {
  std::fill_n(row.values, row.size, value);
}

inline void scale(Row row, float factor) {
  transform(row, [factor](Floats x) HWY_ATTR { return x * splat(factor); });
}

// row = exp(row - offset)
inline void exponentiate(Row row, float offset) {
  transform(row, [offset](Floats x) HWY_ATTR { return exp_of(x - splat(offset)); });
}

// These two do nothing if `b` is empty.

inline void add(Row a, Row b) {
  const auto plus = [](Floats x, Floats y) HWY_ATTR { return x + y; };
  map_lanes(b.size, a.values, plus, a.values, b.values);
}

inline void multiply(Row a, Row b) {
  const auto times = [](Floats x, Floats y) HWY_ATTR { return x * y; };
  map_lanes(b.size, a.values, times, a.values, b.values);
}

inline float sum_of(Row row) {
  const auto plus = [](Floats sum, Floats x) HWY_ATTR { return sum + x; };
  return sum_of(fold_lanes(row.values, row.size, 0, plus));
}

inline float sum_of_squares(Row row) {
  const auto plus_square = [](Floats sum, Floats x) HWY_ATTR { return hn::MulAdd(x, x, sum); };
  return sum_of(fold_lanes(row.values, row.size, 0, plus_square));
}

}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
