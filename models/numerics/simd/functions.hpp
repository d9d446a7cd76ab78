// The elementary functions of the vector opcodes. NaN gives NaN.
#include "models/numerics/simd/lanes.hpp"

#if defined(VP_NPU_SIMD_FUNCTIONS) == defined(HWY_TARGET_TOGGLE)
#ifdef VP_NPU_SIMD_FUNCTIONS
#undef VP_NPU_SIMD_FUNCTIONS
#else
#define VP_NPU_SIMD_FUNCTIONS
#endif

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {

HWY_INLINE Floats exp_of(Floats x) {
  constexpr float kLargestArgument = 104;  // that Highway takes; the result is already infinite
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(kFloats, hn::Min(x, splat(kLargestArgument))));
}

HWY_INLINE Floats tanh_of(Floats x) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(kFloats, x));
}

HWY_INLINE Floats times_sigmoid(Floats x, Floats argument) {
  return x / (splat(1) + exp_of(hn::Neg(argument)));
}

// (1 + tanh(u)) / 2 is the sigmoid of 2u.
HWY_INLINE Floats gelu_tanh_of(Floats x) {
  constexpr float kTwiceRootOfTwoOverPi = 1.5957691216F;
  const Floats cubic = x * hn::MulAdd(splat(0.044715F) * x, x, splat(1));
  return times_sigmoid(x, splat(kTwiceRootOfTwoOverPi) * cubic);
}

// With Hastings's approximation of erfc, which is within 1.5e-7.
HWY_INLINE Floats gelu_of(Floats x) {
  constexpr float kRootOfHalf = 0.70710678119F;
  const Floats z = hn::Abs(x) * splat(kRootOfHalf);
  const Floats t = splat(1) / hn::MulAdd(splat(0.3275911F), z, splat(1));
  Floats series = splat(0);
  for (const float term : {1.061405429F, -1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F})
    series = (series + splat(term)) * t;
  const Floats tail = splat(0.5F) * series * exp_of(hn::Neg(z * z));
  return x * hn::IfThenElse(x < splat(0), tail, splat(1) - tail);
}

}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
