// Vectors of floats, and loops over arrays of any length.
//
// Including this compiles the file named by HWY_TARGET_INCLUDE once for each target. So the headers
// of this folder have guards that Highway resets, and include this one before their guard.

// clang-format off
#include "models/numerics/simd/targets.hpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#if defined(VP_NPU_SIMD_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef VP_NPU_SIMD_LANES
#undef VP_NPU_SIMD_LANES
#else
#define VP_NPU_SIMD_LANES
#endif

#include <algorithm>
#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag kFloats;
constexpr std::int64_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Floats splat(float value) {
  return hn::Set(kFloats, value);
}

HWY_INLINE Floats load(const float* values) {
  return hn::LoadU(kFloats, values);
}

HWY_INLINE void store(Floats lanes, float* values) {
  hn::StoreU(lanes, kFloats, values);
}

// The lanes beyond `count` are 0.
HWY_INLINE Floats load_first(const float* values, std::int64_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<float, kLanes> padded{};
  std::copy_n(values, count, padded.data());
  return load(padded.data());
#else
  return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats, values);
#endif
}

HWY_INLINE void store_first(Floats lanes, float* values, std::int64_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<float, kLanes> padded;
  store(lanes, padded.data());
  std::copy_n(padded.data(), count, values);
#else
  hn::BlendedStore(lanes, hn::FirstN(kFloats, count), kFloats, values);
#endif
}

// out[i] = function(inputs[i]...). `out` may be one of the inputs.
template <class Function, class... Inputs>
HWY_INLINE void map_lanes(std::int64_t count, float* out, Function function, Inputs... inputs) {
  std::int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) store(function(load(inputs + i)...), out + i);
  if (i < count) store_first(function(load_first(inputs + i, count - i)...), out + i, count - i);
}

// Each lane's total = function(total, value), from `initial`.
template <class Function>
HWY_INLINE Floats fold_lanes(const float* values, std::int64_t count, float initial,
                             Function function) {
  Floats totals = splat(initial);
  std::int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) totals = function(totals, load(values + i));
  if (i == count) return totals;
  return hn::IfThenElse(hn::FirstN(kFloats, count - i),
                        function(totals, load_first(values + i, count - i)), totals);
}

HWY_INLINE float sum_of(Floats lanes) {
  return hn::GetLane(hn::SumOfLanes(kFloats, lanes));
}

// These two pass over NaN, which Highway's Max and Min treat differently on each target.

inline float largest_of(const float* values, std::int64_t count, float initial) {
  const auto larger = [](Floats a, Floats b) HWY_ATTR { return hn::IfThenElse(b > a, b, a); };
  return hn::GetLane(hn::MaxOfLanes(kFloats, fold_lanes(values, count, initial, larger)));
}

inline float smallest_of(const float* values, std::int64_t count, float initial) {
  const auto smaller = [](Floats a, Floats b) HWY_ATTR { return hn::IfThenElse(b < a, b, a); };
  return hn::GetLane(hn::MinOfLanes(kFloats, fold_lanes(values, count, initial, smaller)));
}

}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
