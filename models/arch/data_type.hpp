#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "models/arch/units.hpp"

namespace vp_npu {

// The values are the instruction set's encoding. kNone marks an absent operand.
enum class DataType : std::uint8_t {
  kNone,
  kInt4,
  kInt8,
  kInt16,
  kInt32,
  kFp16,
  kBf16,
  kFp32,
  kUint16
};

struct DataTypeInfo {
  std::string_view name;
  int bits;
  bool is_integer;
};

constexpr std::array<DataTypeInfo, 9> kDataTypes{{{"none", 0, false},
                                                  {"int4", 4, true},
                                                  {"int8", 8, true},
                                                  {"int16", 16, true},
                                                  {"int32", 32, true},
                                                  {"fp16", 16, false},
                                                  {"bf16", 16, false},
                                                  {"fp32", 32, false},
                                                  {"uint16", 16, true}}};

constexpr std::string_view name_of(DataType type) {
  return kDataTypes[static_cast<std::size_t>(type)].name;
}

constexpr int bits_of(DataType type) {
  return kDataTypes[static_cast<std::size_t>(type)].bits;
}

constexpr bool is_integer(DataType type) {
  return kDataTypes[static_cast<std::size_t>(type)].is_integer;
}

constexpr std::int64_t bytes_of(DataType type, std::int64_t elements = 1) {
  return (elements * bits_of(type) + 7) >> 3;
}

constexpr std::optional<DataType> data_type_named(std::string_view name) {
  for (std::size_t code = 0; code < kDataTypes.size(); ++code) {
    if (kDataTypes[code].name == name) return static_cast<DataType>(code);
  }
  return std::nullopt;
}

}  // namespace vp_npu
