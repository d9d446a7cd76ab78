#include "compiler/checkpoint/gguf_cursor.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "compiler/checkpoint/stored_tensor.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {
namespace {

constexpr std::uint64_t kMaxTextBytes = 64 * kMiB;
constexpr std::array<std::uint64_t, 13> kBytesOfType{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

}  // namespace

void GgufCursor::refuse(const std::string& problem) const {
  throw InputError({source_}, problem, kDownloadAgain);
}

std::string_view GgufCursor::take(std::uint64_t size_bytes) {
  if (size_bytes > rest_.size()) refuse("the GGUF header runs past the end of the file");
  const std::string_view taken = rest_.substr(0, size_bytes);
  rest_.remove_prefix(size_bytes);
  return taken;
}

std::string_view GgufCursor::text() {
  return take(count(kMaxTextBytes, "bytes in a string"));
}

std::int64_t GgufCursor::integer(std::uint32_t type) {
  switch (type) {
    case kU8:
      return number<std::uint8_t>();
    case kI8:
      return number<std::int8_t>();
    case kU16:
      return number<std::uint16_t>();
    case kI16:
      return number<std::int16_t>();
    case kU32:
      return number<std::uint32_t>();
    case kI32:
      return number<std::int32_t>();
    case kU64:
      return std::min<std::uint64_t>(number<std::uint64_t>(),
                                     std::numeric_limits<std::int64_t>::max());
    default:
      return number<std::int64_t>();
  }
}

std::string_view GgufCursor::values(std::uint32_t type, std::uint64_t elements) {
  if (type == kArray) refuse("the GGUF header nests an array in an array");
  if (type > kF64) refuse("the GGUF header has a value of unknown type " + std::to_string(type));
  if (type != kText) return take(elements * kBytesOfType[type]);
  const std::string_view start = rest_;
  for (std::uint64_t index = 0; index < elements; ++index) text();
  return start.substr(0, start.size() - rest_.size());
}

}  // namespace vp_npu
