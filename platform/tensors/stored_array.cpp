#include "platform/tensors/stored_array.hpp"

#include <array>
#include <cstring>
#include <fmt/format.h>
#include <fstream>

#include "models/arch/config/input_error.hpp"
#include "models/numerics/number_formats.hpp"

namespace vp_npu {
namespace {

constexpr double kMaxElements = 1 << 29;
constexpr double kMaxSpanBytes = 8 * kMaxElements;

// Doubles hold any product that a damaged header asks for, and every real size exactly.
double count_of(const StoredArray& array) {
  double count = 1;
  for (const std::int64_t length : array.shape) count *= length;
  return count;
}

double span_bytes_of(const StoredArray& array) {
  double span = array.type.size_bytes;
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    span += (array.shape[axis] - 1.0) * array.strides_bytes[axis];
  }
  return span;
}

double float_from_bits(std::uint64_t bits, std::int64_t size_bytes) {
  if (size_bytes == 8) {
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }
  std::array<std::uint8_t, 4> bytes{};
  encode_int32(static_cast<std::int32_t>(bits), bytes.data());
  float value = 0;
  decode_elements(size_bytes == 2 ? DataType::kFp16 : DataType::kFp32, bytes.data(), 1, &value);
  return value;
}

double decode(const ElementType& type, const char* bytes) {
  std::uint64_t bits = 0;
  for (std::int64_t at = 0; at < type.size_bytes; ++at) {
    const char byte = bytes[type.big_endian ? at : type.size_bytes - 1 - at];
    bits = bits << 8 | static_cast<std::uint8_t>(byte);
  }
  if (type.kind == ElementKind::kFloat) return float_from_bits(bits, type.size_bytes);
  if (type.kind == ElementKind::kUnsigned) return bits;
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size_bytes - 1);
  return static_cast<std::int64_t>((bits ^ sign) - sign);
}

}  // namespace

std::int64_t file_size_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) {
    throw InputError({path.string()}, "cannot be read (" + error.message() + ")",
                     "check the path and the file's permissions");
  }
  return size;
}

std::int64_t checked_end_bytes(const StoredArray& array) {
  const Origin origin{array.path.string()};
  const std::string shape = fmt::format("[{}]", fmt::join(array.shape, ", "));
  if (count_of(array) == 0) {
    throw InputError(origin, "the shape " + shape + " holds no values", "leave this file out");
  }
  const double end_bytes = array.start_bytes + span_bytes_of(array);
  const std::int64_t size_bytes = file_size_bytes(array.path);
  if (end_bytes > size_bytes) {
    throw InputError(origin,
                     fmt::format("the file has {} bytes, but {} of {}-byte values needs {:.0f}",
                                 size_bytes, shape, array.type.size_bytes, end_bytes),
                     "check the shape and the type, and that the file was copied whole");
  }
  if (count_of(array) > kMaxElements || span_bytes_of(array) > kMaxSpanBytes) {
    throw InputError(origin, "the shape " + shape + " is too large to load",
                     "dump a shorter prompt");
  }
  return end_bytes;
}

std::vector<float> read_values(const StoredArray& array) {
  std::vector<char> bytes(checked_end_bytes(array) - array.start_bytes);
  std::ifstream file(array.path, std::ios::binary);
  if (!file.seekg(array.start_bytes).read(bytes.data(), bytes.size())) {
    throw InputError({array.path.string()}, "cannot be read", "check the file's permissions");
  }
  std::vector<float> values(static_cast<std::size_t>(count_of(array)));
  std::vector<std::int64_t> index(array.shape.size());
  std::int64_t at = 0;
  for (float& value : values) {
    value = array.scale * (decode(array.type, &bytes[at]) + array.offset);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      at += array.strides_bytes[axis];
      if (++index[axis] < array.shape[axis]) break;
      at -= array.shape[axis] * array.strides_bytes[axis];
      index[axis] = 0;
    }
  }
  return values;
}

}  // namespace vp_npu
