#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace vp_npu {

// Reads a GGUF header field by field. Running past its end is an InputError.
class GgufCursor {
 public:
  // clang-format off
  enum Type : std::uint8_t {
    kU8, kI8, kU16, kI16, kU32, kI32, kF32, kBool, kText, kArray, kU64, kI64, kF64
  };
  // clang-format on

  GgufCursor(std::string_view bytes, const std::string& source) : rest_(bytes), source_(source) {}

  [[noreturn]] void refuse(const std::string& problem) const;

  std::string_view rest() const { return rest_; }
  std::string_view take(std::uint64_t size_bytes);
  std::string_view text();
  std::int64_t integer(std::uint32_t type);
  // The bytes of that many values.
  std::string_view values(std::uint32_t type, std::uint64_t elements);

  template <class Number>
  Number number() {
    Number value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  template <class Number = std::uint64_t>
  Number count(std::uint64_t most, const char* what) {
    const auto value = number<Number>();
    if (value > most) refuse("the GGUF header claims " + std::to_string(value) + " " + what);
    return value;
  }

 private:
  std::string_view rest_;
  const std::string& source_;
};

}  // namespace vp_npu
