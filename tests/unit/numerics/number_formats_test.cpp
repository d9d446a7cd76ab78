#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/unit/numerics/kernel_memory.hpp"

namespace vp_npu::test {
namespace {

std::vector<float> through(DataType type, std::vector<float> values) {
  const auto count = static_cast<Index>(values.size());
  std::vector<std::uint8_t> bytes(1 + bytes_of(type, count));
  encode_elements(type, values.data(), count, &bytes[1]);
  decode_elements(type, &bytes[1], count, values.data());
  return values;
}

// The value of a 16-bit float without its sign, as if there were no infinity.
double magnitude_of(int bits, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int exponent = bits >> fraction_bits;
  const int fraction = bits & ((1 << fraction_bits) - 1);
  const int significand = exponent == 0 ? fraction : fraction + (1 << fraction_bits);
  return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
}

void check_float_format(DataType type, int fraction_bits) {
  const int infinity = 0x7FFF >> fraction_bits << fraction_bits;
  const auto value_of = [&](int bits) {
    return bits == infinity ? INFINITY : static_cast<float>(magnitude_of(bits, fraction_bits));
  };
  std::vector<float> inputs;
  std::vector<float> rounded;
  std::vector<std::uint8_t> codes;
  const auto expect = [&](float input, int bits) {
    for (const int sign : {0, 1}) {
      inputs.push_back(sign != 0 ? -input : input);
      rounded.push_back(sign != 0 ? -value_of(bits) : value_of(bits));
      codes.push_back(bits & 0xFF);
      codes.push_back(bits >> 8 | sign << 7);
    }
  };
  expect(INFINITY, infinity);
  for (int bits = 0; bits < infinity; ++bits) {
    const auto tie = static_cast<float>(
        (magnitude_of(bits, fraction_bits) + magnitude_of(bits + 1, fraction_bits)) / 2);
    expect(value_of(bits), bits);
    expect(std::nextafter(tie, 0.0F), bits);
    expect(tie, bits + bits % 2);
    expect(std::nextafter(tie, INFINITY), bits + 1);
  }
  on_every_target([&] {
    std::vector<std::uint8_t> bytes(codes.size());
    encode_elements(type, inputs.data(), static_cast<Index>(inputs.size()), bytes.data());
    CHECK((bytes == codes));
    CHECK((through(type, inputs) == rounded));
    for (const float value : through(type, std::vector<float>(17, NAN))) CHECK(std::isnan(value));
  });
}

TEST_CASE("Every fp16 and bf16 value, and every tie between two, converts exactly", "[kernels]") {
  check_float_format(DataType::kFp16, 10);
  check_float_format(DataType::kBf16, 7);
}

TEST_CASE("Integers round to even and saturate, and NaN becomes 0", "[kernels]") {
  check_on_every_target(200, [] {
    const auto type = static_cast<DataType>(pick(code(DataType::kInt4), code(DataType::kInt32)));
    const double limit = std::ldexp(1, bits_of(type) - 1);
    std::vector<float> values(pick(1, 70));
    std::vector<float> expected;
    for (float& value : values) {
      const double edge = pick(-1, 1) * limit + pick(-9, 9) / 4.0;
      value = pick_one<double>({edge, edge, edge, 1e30, -INFINITY, NAN});
      const double nearest = std::isinf(value) ? value : value - std::remainder(value, 1.0);
      expected.push_back(std::isnan(value) ? 0 : std::clamp(nearest, -limit, limit - 1));
    }
    RC_ASSERT(through(type, values) == expected);
  });
}

TEST_CASE("uint16 spans 0 to 65535, also with scales and zero points", "[kernels]") {
  check_on_every_target(100, [] {
    const std::vector<float> given{-1, 0.5, 1.5, 40000, 65534.5, 65535.5, 1e30, NAN};
    const std::vector<float> stored{0, 0, 2, 40000, 65534, 65535, 65535, 0};
    std::vector<float> values(pick(1, 70));
    std::vector<float> expected;
    for (float& value : values) {
      const Index which = pick(0, 7);
      value = given[which];
      expected.push_back(stored[which]);
    }
    RC_ASSERT(through(DataType::kUint16, values) == expected);

    Memory memory;
    const Index cols = pick(1, 70);
    Operand operand = memory.any_layout(2, cols);
    operand.type = code(DataType::kUint16);
    operand.scale_type = pick_one<Index>({code(DataType::kFp16), code(DataType::kFp32)});
    const double offset = operand.zero_points != 0 ? 0 : 2;
    const Formula rows = [&](Index row, Index col) { return offset + noise(1)(row, col); };
    memory.fill(operand, 2, cols, rows);
    RC_ASSERT(memory.holds(operand, 2, cols, rows, 4.0 / 65535));
  });
}

TEST_CASE("int4 has its low nibble first, and pads an odd count with 0", "[kernels]") {
  std::vector<float> values(33, -2);
  for (std::size_t i = 1; i < values.size(); i += 2) values[i] = 7;
  std::vector<std::uint8_t> expected(16, 0x7E);
  expected.insert(expected.end(), {0x0E, 0xFF});
  on_every_target([&] {
    std::vector<std::uint8_t> bytes(18, 0xFF);
    encode_elements(DataType::kInt4, values.data(), 33, bytes.data());
    CHECK(bytes == expected);
  });
}

TEST_CASE("A written row comes back within half a step of its type", "[kernels]") {
  check_on_every_target(300, [] {
    Memory memory;
    const Index cols = pick(1, 70);
    const Operand operand = memory.any_layout(3, cols);
    const auto type = static_cast<DataType>(operand.type);
    // Row 0 is all zeros, and row 1 is small enough for fp16 scales to underflow.
    const Formula values = [](Index row, Index col) {
      return noise(1)(row, col) * (row < 2 ? row * 1e-6 : 1);
    };
    memory.fill(operand, 3, cols, values);
    double tolerance = 0x1p-8;  // bf16, below 2
    if (is_integer(type)) {
      const double steps = std::ldexp(1, bits_of(type) - 1) - 1;
      tolerance = operand.scale_type == 0 ? 0.5 : 1.01 / steps + 1e-6;
    }
    RC_ASSERT(memory.holds(operand, 3, cols, values, tolerance));
    RC_ASSERT(memory.holds(operand, 1, cols, values, 0));
  });
}

TEST_CASE("A row is read as its elements and scales say", "[kernels]") {
  check_on_every_target(200, [] {
    Memory memory;
    const Index cols = pick(1, 150);
    const Operand operand =
        pick(0, 1) != 0 ? memory.any_layout(2, cols) : memory.packed_layout(2, cols);
    memory.fill(operand, 2, cols, noise(1));
    std::vector<float> values(cols);
    read_row(memory.bytes.data(), operand, 1, cols, values.data());
    for (Index col = 0; col < cols; ++col)
      RC_ASSERT(std::abs(values[col] - memory.at(operand, 1, col)) < 1e-6);
  });
}

}  // namespace
}  // namespace vp_npu::test
