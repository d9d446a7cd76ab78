#include "compiler/checkpoint/tensor_types.hpp"

#include <array>
#include <cstring>

#include "models/numerics/number_formats.hpp"

namespace vp_npu {
namespace {

using Byte = std::uint8_t;
// Bytes alone, so that the blocks below have no padding.
template <int kSize>
using Bytes = std::array<Byte, kSize>;

float half_float(const Bytes<2>& bytes) {
  float value = 0;
  decode_elements(DataType::kFp16, bytes.data(), 1, &value);
  return value;
}

// The low nibbles come first, then the high ones; bit i of `fifth_bits` tops level i.
std::array<int, 32> levels_of(const Bytes<16>& nibbles, const Bytes<4>& fifth_bits = {}) {
  std::array<int, 32> levels{};
  for (int i = 0; i < 16; ++i) {
    levels[i] = (nibbles[i] & 15) | (fifth_bits[i / 8] >> i % 8 & 1) << 4;
    levels[i + 16] = nibbles[i] >> 4 | (fifth_bits[i / 8 + 2] >> i % 8 & 1) << 4;
  }
  return levels;
}

void decode_centred(const std::array<int, 32>& levels, int zero, float scale, float* values) {
  for (const int level : levels) *values++ = scale * (level - zero);
}

void decode_from_least(const std::array<int, 32>& levels, float scale, float least, float* values) {
  for (const int level : levels) *values++ = scale * level + least;
}

struct Q8Centred {
  Bytes<2> scale;
  std::array<std::int8_t, 32> levels;

  void decode(float* values) const {
    const float step = half_float(scale);
    for (const std::int8_t level : levels) *values++ = step * level;
  }
};

struct Q4Centred {
  Bytes<2> scale;
  Bytes<16> nibbles;

  void decode(float* values) const {
    decode_centred(levels_of(nibbles), 8, half_float(scale), values);
  }
};

struct Q5Centred {
  Bytes<2> scale;
  Bytes<4> fifth_bits;
  Bytes<16> nibbles;

  void decode(float* values) const {
    decode_centred(levels_of(nibbles, fifth_bits), 16, half_float(scale), values);
  }
};

struct Q4FromLeast {
  Bytes<2> scale, least;
  Bytes<16> nibbles;

  void decode(float* values) const {
    decode_from_least(levels_of(nibbles), half_float(scale), half_float(least), values);
  }
};

struct Q5FromLeast {
  Bytes<2> scale, least;
  Bytes<4> fifth_bits;
  Bytes<16> nibbles;

  void decode(float* values) const {
    decode_from_least(levels_of(nibbles, fifth_bits), half_float(scale), half_float(least), values);
  }
};

// Eight groups of 32 weights, each with a 6-bit scale and a 6-bit offset.
struct GroupScales {
  Bytes<2> scale_unit, offset_unit;
  Bytes<12> packed;

  void decode(const Bytes<128>& nibbles, const Bytes<32>& fifth_bits, float* values) const {
    for (int group = 0; group < 8; ++group) {
      // The last four groups keep their top two bits above the six of the first four.
      const int scale =
          group < 4 ? packed[group] & 63 : (packed[group + 4] & 15) | (packed[group - 4] >> 6) << 4;
      const int offset =
          group < 4 ? packed[group + 4] & 63 : packed[group + 4] >> 4 | (packed[group] >> 6) << 4;
      const float step = half_float(scale_unit) * scale;
      const float depth = half_float(offset_unit) * offset;
      for (int i = 0; i < 32; ++i) {
        const int low = nibbles[group / 2 * 32 + i] >> group % 2 * 4 & 15;
        *values++ = step * (low | (fifth_bits[i] >> group & 1) << 4) - depth;
      }
    }
  }
};

struct Q4Grouped {
  GroupScales scales;
  Bytes<128> nibbles;

  void decode(float* values) const { scales.decode(nibbles, {}, values); }
};

struct Q5Grouped {
  GroupScales scales;
  Bytes<32> fifth_bits;
  Bytes<128> nibbles;

  void decode(float* values) const { scales.decode(nibbles, fifth_bits, values); }
};

// Sixteen groups of 16 weights. Each half of the block is packed on its own, in runs of 32.
struct Q6Grouped {
  Bytes<128> nibbles;
  Bytes<64> top_pairs;
  std::array<std::int8_t, 16> scales;
  Bytes<2> scale_unit;

  void decode(float* values) const {
    const float unit = half_float(scale_unit);
    for (int group = 0; group < 16; ++group) {
      const int half = group / 8;
      const int run = group / 2 % 4;
      const Byte* low = &nibbles[half * 64 + group % 4 * 16];
      const Byte* top = &top_pairs[half * 32 + group % 2 * 16];
      const float step = unit * scales[group];
      for (int i = 0; i < 16; ++i) {
        *values++ = step * (((low[i] >> run / 2 * 4 & 15) | (top[i] >> run * 2 & 3) << 4) - 32);
      }
    }
  }
};

template <DataType kType>
void decode_plain(const Byte* bytes, std::int64_t count, float* values) {
  decode_elements(kType, bytes, count, values);
}

template <class Block, int kElements>
void decode_blocks(const Byte* bytes, std::int64_t count, float* values) {
  for (std::int64_t index = 0; index < count / kElements; ++index) {
    Block block;
    std::memcpy(&block, bytes + index * sizeof block, sizeof block);
    block.decode(values + index * kElements);
  }
}

template <class Block, int kElements>
constexpr TensorType blocks(const char* name) {
  return {name, kElements, sizeof(Block), decode_blocks<Block, kElements>};
}

constexpr std::array kTypes{
    TensorType{"F32", 1, 4, decode_plain<DataType::kFp32>},
    TensorType{"F16", 1, 2, decode_plain<DataType::kFp16>},
    TensorType{"BF16", 1, 2, decode_plain<DataType::kBf16>},
    blocks<Q8Centred, 32>("Q8_0"),
    blocks<Q4Centred, 32>("Q4_0"),
    blocks<Q4FromLeast, 32>("Q4_1"),
    blocks<Q5Centred, 32>("Q5_0"),
    blocks<Q5FromLeast, 32>("Q5_1"),
    blocks<Q4Grouped, 256>("Q4_K"),
    blocks<Q5Grouped, 256>("Q5_K"),
    blocks<Q6Grouped, 256>("Q6_K"),
};

// By number; the gaps are types that ggml has withdrawn.
constexpr std::array kGgmlNames{"F32",   "F16",   "Q4_0",    "Q4_1",   "",        "",      "Q5_0",
                                "Q5_1",  "Q8_0",  "Q8_1",    "Q2_K",   "Q3_K",    "Q4_K",  "Q5_K",
                                "Q6_K",  "Q8_K",  "IQ2_XXS", "IQ2_XS", "IQ3_XXS", "IQ1_S", "IQ4_NL",
                                "IQ3_S", "IQ2_S", "IQ4_XS",  "I8",     "I16",     "I32",   "I64",
                                "F64",   "IQ1_M", "BF16",    "",       "",        "",      "TQ1_0",
                                "TQ2_0", "",      "",        "",       "MXFP4",   "NVFP4", "Q1_0"};

}  // namespace

const TensorType* find_tensor_type(const std::string& name) {
  for (const TensorType& type : kTypes) {
    if (name == type.name) return &type;
  }
  return nullptr;
}

std::vector<std::string> tensor_type_names() {
  std::vector<std::string> names;
  names.reserve(kTypes.size());
  for (const TensorType& type : kTypes) names.emplace_back(type.name);
  return names;
}

std::string ggml_type_name(std::uint32_t number) {
  const bool named = number < kGgmlNames.size() && *kGgmlNames[number] != '\0';
  return named ? kGgmlNames[number] : "number " + std::to_string(number);
}

}  // namespace vp_npu
