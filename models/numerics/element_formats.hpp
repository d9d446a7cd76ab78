// Each data type's conversions of a single element, as number_formats.hpp defines them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "models/arch/data_type.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied in host byte order");

namespace vp_npu {

constexpr std::uint32_t kFp32Sign = 0x80000000;
constexpr std::uint32_t kFp32Infinity = 0x7F800000;
constexpr std::uint32_t kFp16Infinity = 0x7C00;
constexpr std::uint32_t kFp16QuietNan = 0x7E00;
constexpr std::uint32_t kFp16SmallestNormal = 0x0400;
constexpr std::uint32_t kFp16Rebias = (127 - 15) << 23;
constexpr int kFp16DroppedBits = 13;
constexpr int kBf16DroppedBits = 16;
constexpr std::uint32_t kBf16QuietBit = 0x40;

template <class To, class From>
To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

inline std::uint32_t shift_to_nearest_even(std::uint32_t bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped;
}

struct Fp32 {
  using Stored = float;
  static Stored encode(float value) { return value; }
  static float decode(Stored stored) { return stored; }
};

struct Fp16 {
  using Stored = std::uint16_t;

  static Stored encode(float value) {
    const auto bits = same_bits<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & ~kFp32Sign;
    // Floats next to 0.5 are spaced like fp16's subnormals, so the addition does the rounding.
    const std::uint32_t subnormal =
        same_bits<std::uint32_t>(std::fabs(value) + 0.5F) - same_bits<std::uint32_t>(0.5F);
    const std::uint32_t normal =
        std::min(shift_to_nearest_even(magnitude - kFp16Rebias, kFp16DroppedBits), kFp16Infinity);
    const std::uint32_t number =
        magnitude < same_bits<std::uint32_t>(0x1p-14F) ? subnormal : normal;
    return (bits & kFp32Sign) >> 16 | (magnitude > kFp32Infinity ? kFp16QuietNan : number);
  }

  static float decode(Stored stored) {
    const std::uint32_t magnitude = stored & 0x7FFFU;
    const auto subnormal = same_bits<std::uint32_t>(
        static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F);
    const std::uint32_t normal = ((magnitude << kFp16DroppedBits) + kFp16Rebias) |
                                 (magnitude >= kFp16Infinity ? kFp32Infinity : 0);
    return same_bits<float>((stored & 0x8000U) << 16 |
                            (magnitude < kFp16SmallestNormal ? subnormal : normal));
  }
};

struct Bf16 {
  using Stored = std::uint16_t;

  static Stored encode(float value) {
    const auto bits = same_bits<std::uint32_t>(value);
    return (bits & ~kFp32Sign) > kFp32Infinity ? bits >> kBf16DroppedBits | kBf16QuietBit
                                               : shift_to_nearest_even(bits, kBf16DroppedBits);
  }

  static float decode(Stored stored) {
    return same_bits<float>(static_cast<std::uint32_t>(stored) << kBf16DroppedBits);
  }
};

template <class Word, int kBits = 8 * sizeof(Word)>
struct Integer {
  using Stored = Word;
  static constexpr std::int64_t kLowest =
      std::is_signed_v<Word> ? -(std::int64_t{1} << (kBits - 1)) : 0;
  static constexpr std::int64_t kHighest = kLowest + (std::int64_t{1} << kBits) - 1;

  static Stored encode(float value) {
    const double in_range = std::isnan(value) ? 0 : std::clamp<double>(value, kLowest, kHighest);
    return static_cast<Stored>(std::rint(in_range));
  }

  static float decode(Stored stored) { return static_cast<float>(stored); }
};

using Int4 = Integer<std::int8_t, 4>;
using Int8 = Integer<std::int8_t>;
using Int16 = Integer<std::int16_t>;
using Uint16 = Integer<std::uint16_t>;
using Int32 = Integer<std::int32_t>;

// Calls `visit` with the format of `type`.
template <class Visit>
void with_format(DataType type, Visit&& visit) {
  switch (type) {
    case DataType::kInt4:
      return visit(Int4{});
    case DataType::kInt8:
      return visit(Int8{});
    case DataType::kInt16:
      return visit(Int16{});
    case DataType::kInt32:
      return visit(Int32{});
    case DataType::kFp16:
      return visit(Fp16{});
    case DataType::kBf16:
      return visit(Bf16{});
    case DataType::kFp32:
      return visit(Fp32{});
    case DataType::kUint16:
      return visit(Uint16{});
    case DataType::kNone:
      return;
  }
}

template <class Word>
Word unaligned_word(const std::uint8_t* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

template <class Format>
float load_element(const std::uint8_t* bytes, std::int64_t index) {
  using Stored = typename Format::Stored;
  if constexpr (std::is_same_v<Format, Int4>) {
    const int nibble = bytes[index / 2] >> index % 2 * 4 & 0xF;
    return static_cast<float>((nibble ^ 8) - 8);
  } else {
    return Format::decode(unaligned_word<Stored>(bytes + index * sizeof(Stored)));
  }
}

// An int4 at an even index clears the next one.
template <class Format>
void store_element(float value, std::uint8_t* bytes, std::int64_t index) {
  const auto stored = Format::encode(value);
  if constexpr (std::is_same_v<Format, Int4>) {
    const int nibble = stored & 0xF;
    bytes[index / 2] = index % 2 == 0 ? nibble : bytes[index / 2] | nibble << 4;
  } else {
    std::memcpy(bytes + index * sizeof stored, &stored, sizeof stored);
  }
}

}  // namespace vp_npu
