#include "models/numerics/number_formats.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/numerics/number_formats.cpp"
#include "models/numerics/simd/elements.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {
namespace {

void encode_array(DataType type, const float* values, std::int64_t count, std::uint8_t* bytes) {
  with_format(type, [=](auto format) HWY_ATTR {
    using Format = decltype(format);
    std::int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) store_lanes<Format>(load(values + i), bytes, i);
    for (; i < count; ++i) store_element<Format>(values[i], bytes, i);
  });
}

void decode_array(DataType type, const std::uint8_t* bytes, std::int64_t count, float* values) {
  with_format(type, [=](auto format) HWY_ATTR {
    decode_run<decltype(format)>(bytes, count, values, Unscaled{});
  });
}

}  // namespace
}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vp_npu {

HWY_EXPORT(encode_array);
HWY_EXPORT(decode_array);

void encode_elements(DataType type, const float* values, std::int64_t count, std::uint8_t* bytes) {
  HWY_DYNAMIC_DISPATCH(encode_array)(type, values, count, bytes);
}

void decode_elements(DataType type, const std::uint8_t* bytes, std::int64_t count, float* values) {
  HWY_DYNAMIC_DISPATCH(decode_array)(type, bytes, count, values);
}

float round_to(DataType type, float value) {
  with_format(type, [&](auto format) { value = format.decode(format.encode(value)); });
  return value;
}

void encode_int32(std::int32_t value, std::uint8_t* bytes) {
  std::memcpy(bytes, &value, sizeof value);
}

std::int32_t decode_int32(const std::uint8_t* bytes) {
  return unaligned_word<std::int32_t>(bytes);
}

}  // namespace vp_npu
#endif
