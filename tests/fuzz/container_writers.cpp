#include "tests/fuzz/container_writers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <vector>

#include "compiler/checkpoint/gguf_cursor.hpp"
#include "compiler/checkpoint/tensor_types.hpp"
#include "models/arch/units.hpp"

namespace vp_npu::test::fuzz {
namespace {

using Line = std::vector<std::string>;

// In every floating-point type, a small positive number.
constexpr char kDataByte = 0x3C;
// A larger file is cut short.
constexpr std::uint64_t kMostDataBytes = 64 * kKiB;
constexpr std::int64_t kGgufAlignment = 32;
constexpr std::uint32_t kGgmlTypes = 64;

struct ValueType {
  std::string_view name;
  int size_bytes;
};

// By GGUF's number.
// clang-format off
constexpr std::array<ValueType, 13> kValueTypes{{
    {"u8", 1}, {"i8", 1}, {"u16", 2}, {"i16", 2}, {"u32", 4}, {"i32", 4}, {"f32", 4}, {"bool", 1},
    {"text", 0}, {"array", 0}, {"u64", 8}, {"i64", 8}, {"f64", 8}}};
// clang-format on

// Those with at least three words, which may be quoted.
std::vector<Line> lines_of(const std::string& text) {
  std::vector<Line> lines;
  std::istringstream rest(text);
  for (std::string characters; std::getline(rest, characters);) {
    std::istringstream words(characters);
    Line line;
    for (std::string word; words >> std::quoted(word);) line.push_back(word);
    if (line.size() >= 3) lines.push_back(std::move(line));
  }
  return lines;
}

std::uint64_t integer_in(const std::string& word) {
  return std::strtoull(word.c_str(), nullptr, 0);
}

template <class Number>
std::string stored(Number value, std::size_t size_bytes = sizeof(Number)) {
  return {reinterpret_cast<const char*>(&value), size_bytes};
}

std::string stored_text(const std::string& text) {
  return stored<std::uint64_t>(text.size()) + text;
}

// It wraps, as a careless reader's product would.
std::uint64_t tensor_bytes(const Line& line) {
  std::uint64_t elements = 1;
  for (std::size_t word = 3; word < line.size(); ++word) elements *= integer_in(line[word]);
  const TensorType* type = find_tensor_type(line[2]);
  return type == nullptr ? elements : elements / type->block_elements * type->block_bytes;
}

std::string tensor_data(std::uint64_t size_bytes) {
  return std::string(std::min(size_bytes, kMostDataBytes), kDataByte);
}

std::string stored_value(std::uint32_t type, const std::string& word) {
  if (type == GgufCursor::kText) return stored_text(word);
  if (type == GgufCursor::kF32) return stored(std::strtof(word.c_str(), nullptr));
  if (type == GgufCursor::kF64) return stored(std::strtod(word.c_str(), nullptr));
  return stored(integer_in(word), type < kValueTypes.size() ? kValueTypes[type].size_bytes : 0);
}

std::string stored_key(const Line& line) {
  const std::string name = line[1].substr(0, line[1].find('['));
  std::uint32_t type = 0;
  while (type < kValueTypes.size() && kValueTypes[type].name != name) ++type;
  std::string bytes = stored_text(line[0]);
  if (name == line[1]) return bytes + stored(type) + stored_value(type, line[2]);
  bytes += stored<std::uint32_t>(GgufCursor::kArray) + stored(type);
  bytes += stored<std::uint64_t>(line.size() - 2);
  for (std::size_t word = 2; word < line.size(); ++word) bytes += stored_value(type, line[word]);
  return bytes;
}

std::string stored_tensor(const Line& line, std::uint64_t offset) {
  std::string bytes = stored_text(line[1]) + stored<std::uint32_t>(line.size() - 3);
  for (std::size_t word = line.size() - 1; word >= 3; --word)
    bytes += stored(integer_in(line[word]));
  std::uint32_t type = 0;
  while (type < kGgmlTypes && ggml_type_name(type) != line[2]) ++type;
  return bytes + stored(type) + stored(offset);
}

}  // namespace

std::string write_gguf(const std::string& text) {
  const std::vector<Line> lines = lines_of(text);
  std::string keys;
  std::string tensors;
  std::uint64_t tensor_count = 0;
  std::uint64_t end = 0;
  for (const Line& line : lines) {
    if (line[0] != "tensor") {
      keys += stored_key(line);
      continue;
    }
    const std::uint64_t offset = end + (0 - end) % kGgufAlignment;
    tensors += stored_tensor(line, offset);
    end = offset + tensor_bytes(line);
    ++tensor_count;
  }
  std::string header = "GGUF" + stored<std::uint32_t>(3) + stored(tensor_count) +
                       stored<std::uint64_t>(lines.size() - tensor_count) + keys + tensors;
  header.resize(round_up(header.size(), kGgufAlignment));
  return header + tensor_data(end);
}

std::string write_safetensors(const std::string& text) {
  std::string header = R"({"__metadata__":{"format":"pt"})";
  std::uint64_t end = 0;
  for (const Line& line : lines_of(text)) {
    header += ",\n\"" + line[1] + R"(":{"dtype":")" + line[2] + R"(","shape":[)";
    for (std::size_t word = 3; word < line.size(); ++word)
      header.append(word == 3 ? "" : ",").append(line[word]);
    header += R"(],"data_offsets":[)" + std::to_string(end) + ",";
    end += tensor_bytes(line);
    header += std::to_string(end) + "]}";
  }
  return stored<std::uint64_t>(0) + header + "}" + tensor_data(end);
}

std::string with_header_length(std::string file) {
  const std::string unset = stored<std::uint64_t>(0);
  const std::size_t end = file.rfind('}');
  if (file.compare(0, unset.size(), unset) != 0 || end == std::string::npos) return file;
  return file.replace(0, unset.size(), stored<std::uint64_t>(end + 1 - unset.size()));
}

}  // namespace vp_npu::test::fuzz
