#include "compiler/checkpoint/gguf_file.hpp"

#include <charconv>
#include <fmt/core.h>
#include <fstream>
#include <limits>
#include <type_traits>

#include "compiler/checkpoint/gguf_cursor.hpp"
#include "models/arch/config/settings.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using Type = GgufCursor::Type;

constexpr std::string_view kMagic = "GGUF";
constexpr std::int64_t kDefaultAlignment = 32;
constexpr std::uint32_t kMaxDimensions = 4;
// Far above any real file's; they bound the memory that a damaged one can claim.
constexpr std::uint64_t kMaxKeys = 1 << 12;
constexpr std::uint64_t kMaxTensors = 1 << 16;
constexpr std::uint64_t kMaxElements = 1 << 22;
constexpr std::uint64_t kMaxInteger = std::numeric_limits<std::int64_t>::max();

// The shortest decimal that rounds to `value`, so that 1e-5 is not reported as 9.99999974e-6.
double as_typed(float value) {
  const std::string digits = fmt::format("{}", value);
  double typed = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), typed);
  return typed;
}

// None if a value of this type is no `Element`.
template <class Element>
std::optional<Element> next_element(GgufCursor& cursor, std::uint32_t type) {
  if constexpr (std::is_same_v<Element, ParameterValue>) {
    if (type == Type::kText) return std::string(cursor.text());
    if (type == Type::kBool) return cursor.number<std::uint8_t>() != 0;
    if (type == Type::kF32) return as_typed(cursor.number<float>());
    if (type == Type::kF64) return cursor.number<double>();
    return cursor.integer(type);
  } else if constexpr (std::is_same_v<Element, std::string>) {
    if (type == Type::kText) return std::string(cursor.text());
  } else if constexpr (std::is_same_v<Element, bool>) {
    if (type == Type::kBool) return cursor.number<std::uint8_t>() != 0;
  } else {
    if constexpr (std::is_same_v<Element, double>) {
      if (type == Type::kF32) return cursor.number<float>();
      if (type == Type::kF64) return cursor.number<double>();
    }
    if (type <= Type::kI32 || type == Type::kU64 || type == Type::kI64) return cursor.integer(type);
  }
  return std::nullopt;
}

void check_signature(GgufCursor& cursor, const std::string& source) {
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
GgufTensor next_tensor(GgufCursor& cursor) {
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
  GgufCursor cursor(file_->text(), file_->path());
  check_signature(cursor, file_->path());
  const std::uint64_t tensor_count = cursor.count(kMaxTensors, "tensors");
  const std::uint64_t key_count = cursor.count(kMaxKeys, "keys");
  for (std::uint64_t index = 0; index < key_count; ++index) {
    const std::string key(cursor.text());
    Value value{cursor.number<std::uint32_t>(), false, 1};
    if (value.type == Type::kArray) {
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
  GgufCursor cursor(value.bytes, file_->path());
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

std::vector<std::int64_t> GgufFile::integers(const std::string& key) const {
  return elements<std::int64_t>(key, "integers");
}

std::vector<double> GgufFile::reals(const std::string& key) const {
  return elements<double>(key, "numbers");
}

std::vector<std::string> GgufFile::texts(const std::string& key) const {
  return elements<std::string>(key, "strings");
}

std::vector<ParameterValue> GgufFile::values(const std::string& key) const {
  return elements<ParameterValue>(key, "values");
}

std::vector<std::string> GgufFile::keys() const {
  std::vector<std::string> all;
  all.reserve(values_.size());
  for (const auto& [key, value] : values_) all.push_back(key);
  return all;
}

Origin GgufFile::origin(const std::string& key) const {
  if (!has(key) || is_array(key)) return {file_->path(), key};
  return {file_->path(), key, printable(json_text(values(key).at(0)))};
}

bool is_gguf_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), kMagic.size());
  return start == kMagic;
}

}  // namespace vp_npu
