#include "compiler/checkpoint/gguf_file.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fmt/core.h>
#include <fstream>
#include <limits>
#include <type_traits>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr std::string_view kMagic = "GGUF";
constexpr std::int64_t kDefaultAlignment = 32;
constexpr std::uint32_t kMaxDimensions = 4;
// Far above any real file's; they bound the memory that a damaged one can claim.
constexpr std::uint64_t kMaxEntries = 1 << 16;
constexpr std::uint64_t kMaxElements = 1 << 22;
constexpr std::uint64_t kMaxTextBytes = 1 << 26;
constexpr std::uint64_t kMaxInteger = std::numeric_limits<std::int64_t>::max();

// clang-format off
enum ValueType : std::uint32_t {
  kU8, kI8, kU16, kI16, kU32, kI32, kF32, kBool, kText, kArray, kU64, kI64, kF64
};
// clang-format on
constexpr std::array<std::uint64_t, kF64 + 1> kValueBytes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

class Cursor {
 public:
  Cursor(std::string_view bytes, const std::string& source) : rest_(bytes), source_(source) {}

  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError({source_}, problem, "the file is truncated or damaged: download it again");
  }

  std::string_view rest() const { return rest_; }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) refuse("the GGUF header runs past the end of the file");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Number>
  Number number() {
    Number value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  template <class Number = std::uint64_t>
  Number count(std::uint64_t most, const char* what) {
    const auto value = number<Number>();
    if (value > most) refuse(fmt::format("the GGUF header claims {} {}", value, what));
    return value;
  }

  std::string_view text() { return take(count(kMaxTextBytes, "bytes in a string")); }

  // The bytes of `elements` values.
  std::string_view values(std::uint32_t type, std::uint64_t elements) {
    if (type == kArray || type > kF64) {
      refuse(fmt::format("the GGUF header has a nested array or an unknown type ({})", type));
    }
    if (type != kText) return take(elements * kValueBytes[type]);
    const std::string_view start = rest_;
    for (std::uint64_t index = 0; index < elements; ++index) text();
    return start.substr(0, start.size() - rest_.size());
  }

 private:
  std::string_view rest_;
  const std::string& source_;
};

std::int64_t next_integer(Cursor& cursor, std::uint32_t type) {
  switch (type) {
    case kU8:
      return cursor.number<std::uint8_t>();
    case kI8:
      return cursor.number<std::int8_t>();
    case kU16:
      return cursor.number<std::uint16_t>();
    case kI16:
      return cursor.number<std::int16_t>();
    case kU32:
      return cursor.number<std::uint32_t>();
    case kI32:
      return cursor.number<std::int32_t>();
    case kU64:
      return std::min(cursor.number<std::uint64_t>(), kMaxInteger);
    default:
      return cursor.number<std::int64_t>();
  }
}

// None if a value of this type is no `Element`.
template <class Element>
std::optional<Element> next_element(Cursor& cursor, std::uint32_t type) {
  if constexpr (std::is_same_v<Element, std::string>) {
    if (type == kText) return std::string(cursor.text());
  } else if constexpr (std::is_same_v<Element, bool>) {
    if (type == kBool) return cursor.number<std::uint8_t>() != 0;
  } else {
    if constexpr (std::is_same_v<Element, double>) {
      if (type == kF32) return cursor.number<float>();
      if (type == kF64) return cursor.number<double>();
    }
    if (type <= kI32 || type == kU64 || type == kI64) return next_integer(cursor, type);
  }
  return std::nullopt;
}

void check_signature(Cursor& cursor, const std::string& source) {
  if (cursor.rest().substr(0, kMagic.size()) != kMagic) {
    throw InputError({source}, "this is not a GGUF file", "check that it is the right file");
  }
  cursor.take(kMagic.size());
  const auto version = cursor.number<std::uint32_t>();
  if (version == 2 || version == 3) return;
  const bool big_endian = version != 0 && version % (1 << 24) == 0;
  throw InputError({source},
                   big_endian ? "big-endian GGUF is not supported"
                              : fmt::format("GGUF version {} is not supported", version),
                   "use a little-endian file of version 2 or 3");
}

// Its offset is still from the start of the data.
GgufTensor next_tensor(Cursor& cursor) {
  GgufTensor tensor{std::string(cursor.text())};
  tensor.shape.resize(cursor.count<std::uint32_t>(kMaxDimensions, "dimensions in a tensor"));
  for (auto extent = tensor.shape.rbegin(); extent != tensor.shape.rend(); ++extent) {
    *extent = cursor.count(kMaxInteger, "elements in a tensor");
  }
  tensor.type = cursor.number<std::uint32_t>();
  tensor.offset = cursor.count(kMaxInteger, "bytes before a tensor");
  return tensor;
}

}  // namespace

GgufFile::GgufFile(const std::filesystem::path& path)
    : file_(std::make_shared<const MappedFile>(path)) {
  Cursor cursor(file_->text(), file_->path());
  check_signature(cursor, file_->path());
  const std::uint64_t tensor_count = cursor.count(kMaxEntries, "tensors");
  const std::uint64_t key_count = cursor.count(kMaxEntries, "keys");
  for (std::uint64_t index = 0; index < key_count; ++index) {
    const std::string key(cursor.text());
    Value value{cursor.number<std::uint32_t>(), false, 1};
    if (value.type == kArray) {
      value = {cursor.number<std::uint32_t>(), true,
               cursor.count(kMaxElements, "elements in an array")};
    }
    value.bytes = cursor.values(value.type, value.count);
    if (!values_.emplace(key, value).second) cursor.refuse(printable(key) + " appears twice");
  }
  while (tensors_.size() < tensor_count) tensors_.push_back(next_tensor(cursor));

  const std::int64_t alignment = integer("general.alignment").value_or(kDefaultAlignment);
  if (alignment <= 0 || (alignment & (alignment - 1)) != 0) {
    cursor.refuse(fmt::format("general.alignment is {}, not a power of two", alignment));
  }
  const std::uint64_t header_bytes = file_->size() - cursor.rest().size();
  const std::uint64_t data_start = (header_bytes + alignment - 1) / alignment * alignment;
  for (GgufTensor& tensor : tensors_) tensor.offset += data_start;
}

template <class Element>
std::vector<Element> GgufFile::elements(const std::string& key, const char* kind) const {
  std::vector<Element> all;
  if (!has(key)) return all;
  const Value& value = values_.at(key);
  Cursor cursor(value.bytes, file_->path());
  all.reserve(value.count);
  while (all.size() < value.count) {
    std::optional<Element> element = next_element<Element>(cursor, value.type);
    if (!element) {
      throw InputError({file_->path(), key}, std::string("expected ") + kind,
                       "convert the model again with a current llama.cpp");
    }
    all.push_back(std::move(*element));
  }
  return all;
}

template <class Element>
std::optional<Element> GgufFile::single(const std::string& key, const char* kind) const {
  if (!has(key)) return std::nullopt;
  if (is_array(key)) {
    throw InputError({file_->path(), key}, "an array is not supported here",
                     "use a model that has one value for this key");
  }
  return Element(elements<Element>(key, kind).at(0));
}

std::optional<bool> GgufFile::boolean(const std::string& key) const {
  return single<bool>(key, "true or false");
}

std::optional<std::int64_t> GgufFile::integer(const std::string& key) const {
  return single<std::int64_t>(key, "an integer");
}

std::optional<double> GgufFile::real(const std::string& key) const {
  return single<double>(key, "a number");
}

std::optional<std::string> GgufFile::text(const std::string& key) const {
  return single<std::string>(key, "text");
}

std::vector<bool> GgufFile::booleans(const std::string& key) const {
  return elements<bool>(key, "booleans");
}

std::vector<std::int64_t> GgufFile::integers(const std::string& key) const {
  return elements<std::int64_t>(key, "integers");
}

std::vector<double> GgufFile::reals(const std::string& key) const {
  return elements<double>(key, "numbers");
}

std::vector<std::string> GgufFile::texts(const std::string& key) const {
  return elements<std::string>(key, "strings");
}

Origin GgufFile::origin(const std::string& key) const {
  Origin origin{file_->path(), key};
  if (!has(key) || is_array(key)) return origin;
  const std::uint32_t type = values_.at(key).type;
  if (type == kText) {
    origin.value = '"' + printable(texts(key).at(0)) + '"';
  } else if (type == kBool) {
    origin.value = booleans(key).at(0) ? "true" : "false";
  } else if (type == kF32 || type == kF64) {
    origin.value = fmt::format("{:.7g}", reals(key).at(0));
  } else {
    origin.value = std::to_string(integers(key).at(0));
  }
  return origin;
}

bool is_gguf_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), kMagic.size());
  return start == kMagic;
}

}  // namespace vp_npu
