// Conversions between floats and the little-endian bytes of each data type.
//
// Rounding is to nearest, ties to even. Integers saturate, and NaN becomes 0. int4 is two's
// complement with the low nibble first. fp16 and bf16 keep subnormals, infinities and NaN.
#pragma once

#include <cstdint>

#include "models/arch/data_type.hpp"

namespace vp_npu {

// Writes bytes_of(type, count) bytes; after an odd number of int4 values, the last nibble is 0.
void encode_elements(DataType type, const float* values, std::int64_t count, std::uint8_t* bytes);

void decode_elements(DataType type, const std::uint8_t* bytes, std::int64_t count, float* values);

// The value that `type` stores for `value`.
float round_to(DataType type, float value);

// Indices need every bit of an int32, and a float has only 24.
void encode_int32(std::int32_t value, std::uint8_t* bytes);
std::int32_t decode_int32(const std::uint8_t* bytes);

}  // namespace vp_npu
