#include "models/numerics/number_formats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied in host byte order");

namespace vp_npu {
namespace {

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

// A choice without a branch, so that loops over it vectorise.
std::uint32_t select(bool condition, std::uint32_t if_true, std::uint32_t if_false) {
  const std::uint32_t mask = -static_cast<std::uint32_t>(condition);
  return (if_true & mask) | (if_false & ~mask);
}

std::uint32_t shift_to_nearest_even(std::uint32_t bits, int dropped) {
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
        select(magnitude < same_bits<std::uint32_t>(0x1p-14F), subnormal, normal);
    return (bits & kFp32Sign) >> 16 | select(magnitude > kFp32Infinity, kFp16QuietNan, number);
  }

  static float decode(Stored stored) {
    const std::uint32_t magnitude = stored & 0x7FFFU;
    const auto subnormal = same_bits<std::uint32_t>(
        static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F);
    const std::uint32_t normal = ((magnitude << kFp16DroppedBits) + kFp16Rebias) |
                                 select(magnitude >= kFp16Infinity, kFp32Infinity, 0);
    return same_bits<float>((stored & 0x8000U) << 16 |
                            select(magnitude < kFp16SmallestNormal, subnormal, normal));
  }
};

struct Bf16 {
  using Stored = std::uint16_t;

  static Stored encode(float value) {
    const auto bits = same_bits<std::uint32_t>(value);
    return select((bits & ~kFp32Sign) > kFp32Infinity, bits >> kBf16DroppedBits | kBf16QuietBit,
                  shift_to_nearest_even(bits, kBf16DroppedBits));
  }

  static float decode(Stored stored) {
    return same_bits<float>(static_cast<std::uint32_t>(stored) << kBf16DroppedBits);
  }
};

template <class Word, int kBits = 8 * sizeof(Word)>
struct Integer {
  using Stored = Word;

  static Stored encode(float value) {
    constexpr auto kLimit = static_cast<double>(std::int64_t{1} << (kBits - 1));
    const double in_range = std::isnan(value) ? 0 : std::clamp<double>(value, -kLimit, kLimit - 1);
    return static_cast<Stored>(std::rint(in_range));
  }

  static float decode(Stored stored) { return static_cast<float>(stored); }
};

// Calls `visit` with the format of a type that fills whole bytes.
template <class Visit>
void with_format(DataType type, Visit&& visit) {
  switch (type) {
    case DataType::kInt8:
      return visit(Integer<std::int8_t>{});
    case DataType::kInt16:
      return visit(Integer<std::int16_t>{});
    case DataType::kInt32:
      return visit(Integer<std::int32_t>{});
    case DataType::kFp16:
      return visit(Fp16{});
    case DataType::kBf16:
      return visit(Bf16{});
    case DataType::kFp32:
      return visit(Fp32{});
    case DataType::kNone:
    case DataType::kInt4:
      return;
  }
}

void encode_int4(const float* values, std::int64_t count, std::uint8_t* bytes) {
  const auto nibble = [](float value) { return Integer<std::int8_t, 4>::encode(value) & 0xF; };
  for (std::int64_t i = 0; i < count / 2; ++i) {
    bytes[i] = nibble(values[2 * i]) | nibble(values[2 * i + 1]) << 4;
  }
  if (count % 2 != 0) bytes[count / 2] = nibble(values[count - 1]);
}

void decode_int4(const std::uint8_t* bytes, std::int64_t count, float* values) {
  const auto value = [](int nibble) { return static_cast<float>((nibble ^ 8) - 8); };
  for (std::int64_t i = 0; i < count / 2; ++i) {
    const int pair = bytes[i];
    values[2 * i] = value(pair & 0xF);
    values[2 * i + 1] = value(pair >> 4);
  }
  if (count % 2 != 0) values[count - 1] = value(bytes[count / 2] & 0xF);
}

}  // namespace

void encode_elements(DataType type, const float* values, std::int64_t count, std::uint8_t* bytes) {
  if (type == DataType::kInt4) return encode_int4(values, count, bytes);
  with_format(type, [=](auto format) {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto stored = format.encode(values[i]);
      std::memcpy(bytes + i * sizeof stored, &stored, sizeof stored);
    }
  });
}

void decode_elements(DataType type, const std::uint8_t* bytes, std::int64_t count, float* values) {
  if (type == DataType::kInt4) return decode_int4(bytes, count, values);
  with_format(type, [=](auto format) {
    for (std::int64_t i = 0; i < count; ++i) {
      typename decltype(format)::Stored stored;
      std::memcpy(&stored, bytes + i * sizeof stored, sizeof stored);
      values[i] = format.decode(stored);
    }
  });
}

float round_to(DataType type, float value) {
  std::array<std::uint8_t, sizeof(float)> bytes{};
  encode_elements(type, &value, 1, bytes.data());
  decode_elements(type, bytes.data(), 1, &value);
  return value;
}

void encode_int32(std::int32_t value, std::uint8_t* bytes) {
  std::memcpy(bytes, &value, sizeof value);
}

std::int32_t decode_int32(const std::uint8_t* bytes) {
  std::int32_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace vp_npu
