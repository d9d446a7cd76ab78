// Conversions between a vector of floats and stored elements, at any alignment.
#include "models/numerics/simd/lanes.hpp"

#if defined(VP_NPU_SIMD_ELEMENTS) == defined(HWY_TARGET_TOGGLE)
#ifdef VP_NPU_SIMD_ELEMENTS
#undef VP_NPU_SIMD_ELEMENTS
#else
#define VP_NPU_SIMD_ELEMENTS
#endif

#include "models/numerics/element_formats.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {

// load_lanes and store_lanes take the kLanes elements from `index`, a multiple of kLanes.

#if HWY_TARGET == HWY_SCALAR

template <class Format>
HWY_INLINE Floats load_lanes(const std::uint8_t* bytes, std::size_t index) {
  return splat(load_element<Format>(bytes, index));
}

template <class Format>
HWY_INLINE void store_lanes(Floats lanes, std::uint8_t* bytes, std::size_t index) {
  store_element<Format>(hn::GetLane(lanes), bytes, index);
}

HWY_INLINE Floats splat_fp16(const std::uint8_t* bytes) {
  return splat(load_element<Fp16>(bytes, 0));
}

#else

template <class Word>
using TagOf = hn::Rebind<Word, FloatTag>;
constexpr TagOf<std::int32_t> kInts;
constexpr TagOf<std::uint32_t> kBits;

template <class Word>
HWY_INLINE auto load_words(const std::uint8_t* bytes, std::size_t index) {
  const hn::Repartition<std::uint8_t, TagOf<Word> > as_bytes;
  return hn::BitCast(TagOf<Word>(), hn::LoadU(as_bytes, bytes + index * sizeof(Word)));
}

template <class Words>
HWY_INLINE void store_words(Words words, std::uint8_t* bytes, std::size_t index) {
  const hn::Repartition<std::uint8_t, hn::DFromV<Words> > as_bytes;
  hn::StoreU(hn::BitCast(as_bytes, words), as_bytes, bytes + index * sizeof(hn::TFromV<Words>));
}

// Every lane gets a copy of its nibble at the top, and shifts it down with its sign.
HWY_INLINE auto load_nibbles(const std::uint8_t* bytes) {
  const auto lane = hn::Iota(kBits, 0);
#if HWY_TARGET == HWY_AVX3
  const auto all =
      hn::Set(hn::Repartition<std::uint64_t, FloatTag>(), unaligned_word<std::uint64_t>(bytes));
  const auto pairs =
      hn::TableLookupBytes(hn::BitCast(kBits, all), hn::ShiftLeft<24>(hn::ShiftRight<1>(lane)));
  const auto on_top = pairs << hn::ShiftLeft<2>(hn::AndNot(lane, hn::Set(kBits, 1)));
#else
  const auto all = hn::Set(kBits, unaligned_word<hwy::UnsignedFromSize<kLanes / 2> >(bytes));
  const auto on_top = all << (hn::Set(kBits, 28) - hn::ShiftLeft<2>(lane));
#endif
  return hn::ShiftRight<28>(hn::BitCast(kInts, on_top));
}

template <class Format>
HWY_INLINE Floats load_lanes(const std::uint8_t* bytes, std::size_t index) {
  if constexpr (std::is_same_v<Format, Fp32>) {
    return load_words<float>(bytes, index);
  } else if constexpr (std::is_same_v<Format, Fp16>) {
    return hn::PromoteTo(kFloats, load_words<hwy::float16_t>(bytes, index));
  } else if constexpr (std::is_same_v<Format, Bf16>) {
    const auto halves = hn::PromoteTo(kBits, load_words<std::uint16_t>(bytes, index));
    return hn::BitCast(kFloats, hn::ShiftLeft<kBf16DroppedBits>(halves));
  } else if constexpr (std::is_same_v<Format, Int4>) {
    return hn::ConvertTo(kFloats, load_nibbles(bytes + index / 2));
  } else if constexpr (std::is_same_v<Format, Int32>) {
    return hn::ConvertTo(kFloats, load_words<std::int32_t>(bytes, index));
  } else {
    const auto words = load_words<typename Format::Stored>(bytes, index);
    return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, words));
  }
}

HWY_INLINE Floats splat_fp16(const std::uint8_t* bytes) {
  const auto copies = hn::Set(TagOf<std::uint16_t>(), unaligned_word<std::uint16_t>(bytes));
  return hn::PromoteTo(kFloats, hn::BitCast(TagOf<hwy::float16_t>(), copies));
}

// Highway's own conversion truncates.
HWY_INLINE auto round_to_bf16(Floats lanes) {
  const auto bits = hn::BitCast(kBits, lanes);
  const auto kept = hn::ShiftRight<kBf16DroppedBits>(bits);
  const auto below_half = hn::Set(kBits, (1U << (kBf16DroppedBits - 1)) - 1);
  const auto rounded =
      hn::ShiftRight<kBf16DroppedBits>(bits + below_half + (kept & hn::Set(kBits, 1)));
  return hn::TruncateTo(TagOf<std::uint16_t>(),
                        hn::IfThenElse(hn::RebindMask(kBits, hn::IsNaN(lanes)),
                                       kept | hn::Set(kBits, kBf16QuietBit), rounded));
}

// NearestInt saturates at the ends of an int32.
template <class Format>
HWY_INLINE auto round_to_integer(Floats lanes) {
  const auto nearest = hn::NearestInt(hn::IfThenZeroElse(hn::IsNaN(lanes), lanes));
  return hn::Clamp(nearest, hn::Set(kInts, Format::kLowest), hn::Set(kInts, Format::kHighest));
}

template <class Format>
HWY_INLINE void store_lanes(Floats lanes, std::uint8_t* bytes, std::size_t index) {
  using Stored = typename Format::Stored;
  if constexpr (std::is_same_v<Format, Fp32>) {
    store_words(lanes, bytes, index);
  } else if constexpr (std::is_same_v<Format, Fp16>) {
    store_words(hn::DemoteTo(TagOf<hwy::float16_t>(), lanes), bytes, index);
  } else if constexpr (std::is_same_v<Format, Bf16>) {
    store_words(round_to_bf16(lanes), bytes, index);
  } else if constexpr (std::is_same_v<Format, Int4>) {
    using PairTag = hn::Repartition<std::uint64_t, FloatTag>;
    const auto pairs =
        hn::BitCast(PairTag(), round_to_integer<Format>(lanes) & hn::Set(kInts, 0xF));
    const hn::Rebind<std::uint8_t, PairTag> packed;
    store_words(hn::TruncateTo(packed, pairs | hn::ShiftRight<28>(pairs)), bytes, index / 2);
  } else if constexpr (std::is_same_v<Format, Int32>) {
    store_words(round_to_integer<Format>(lanes), bytes, index);
  } else {
    const auto integers = round_to_integer<Format>(lanes);
    store_words(hn::DemoteTo(TagOf<Stored>(), integers), bytes, index);
  }
}

#endif

// What turns stored elements into the values that they stand for.
struct Scaling {
  Floats scale;
  Floats zero;

  HWY_INLINE Floats operator()(Floats stored) const { return (stored - zero) * scale; }
};

template <class Format>
HWY_INLINE Scaling load_scaling(const std::uint8_t* bytes, bool has_zero_point) {
  if constexpr (std::is_same_v<Format, Fp16>) {
    return {splat_fp16(bytes), has_zero_point ? splat_fp16(bytes + 2) : splat(0)};
  } else {
    return {splat(load_element<Format>(bytes, 0)),
            splat(has_zero_point ? load_element<Format>(bytes, 1) : 0)};
  }
}

HWY_INLINE Scaling load_scaling(DataType type, const std::uint8_t* bytes, bool has_zero_point) {
  if (type == DataType::kFp16) return load_scaling<Fp16>(bytes, has_zero_point);
  if (type == DataType::kBf16) return load_scaling<Bf16>(bytes, has_zero_point);
  return load_scaling<Fp32>(bytes, has_zero_point);
}

// Decodes `count` elements, and passes them through `finish`.
template <class Format, class Finish>
HWY_INLINE void decode_run(const std::uint8_t* bytes, std::int64_t count, float* values,
                           Finish finish) {
  std::int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) store(finish(load_lanes<Format>(bytes, i)), values + i);
  for (; i < count; ++i) values[i] = hn::GetLane(finish(splat(load_element<Format>(bytes, i))));
}

struct Unscaled {
  HWY_INLINE Floats operator()(Floats stored) const { return stored; }
};

}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
