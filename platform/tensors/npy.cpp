#include "platform/tensors/npy.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <fstream>
#include <sstream>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/tensors/tensor.hpp"

namespace vp_npu {
namespace {

constexpr const char* kMagic = "\x93NUMPY";
constexpr std::size_t kVersionAt = 6;
constexpr std::size_t kLengthAt = 8;
constexpr std::size_t kWrittenHeaderBytes = 128;
// Only records, which we refuse anyway, need more.
constexpr std::size_t kMaxHeaderBytes = 8192;
constexpr std::size_t kMaxDimensions = 64;

[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& problem) {
  throw InputError({path.string()}, problem,
                   "write it with numpy.save and copy it as binary, or describe a raw file in "
                   "tensors.json");
}

// The header's Python dictionary, without blanks and with one kind of quote.
class Dictionary {
 public:
  Dictionary(std::filesystem::path path, const std::string& text) : path_(std::move(path)) {
    for (const char letter : text) {
      if (letter != ' ') text_ += letter == '"' ? '\'' : letter;
    }
  }

  ElementType type() const {
    if (contains("'descr':[")) refuse_type("records");
    const std::string descr = between("'descr':'", '\'');
    const std::size_t kind_at = descr.find_first_not_of("<>|=");
    const std::string code = kind_at <= 1 ? descr.substr(kind_at) : "";
    const std::vector<std::string> known{"b1", "u1", "u2", "u4", "u8", "i1",
                                         "i2", "i4", "i8", "f2", "f4", "f8"};
    if (std::find(known.begin(), known.end(), code) == known.end()) refuse_type(printable(descr));
    ElementType type{ElementKind::kUnsigned, code[1] - '0', descr[0] == '>'};
    if (code[0] == 'i') type.kind = ElementKind::kSigned;
    if (code[0] == 'f') type.kind = ElementKind::kFloat;
    return type;
  }

  bool is_fortran_order() const {
    if (contains("'fortran_order':True")) return true;
    if (!contains("'fortran_order':False")) refuse_damage();
    return false;
  }

  std::vector<std::int64_t> shape() const {
    std::vector<std::int64_t> lengths;
    std::istringstream parts(between("'shape':(", ')'));
    for (std::string part; std::getline(parts, part, ',');) {
      const std::optional<std::int64_t> length = parse_index(part);
      if (!length || lengths.size() == kMaxDimensions) refuse_damage();
      lengths.push_back(*length);
    }
    return lengths;
  }

 private:
  bool contains(const std::string& part) const { return text_.find(part) != std::string::npos; }

  std::string between(const std::string& opening, char closing) const {
    if (!contains(opening)) refuse_damage();
    const std::size_t first = text_.find(opening) + opening.size();
    const std::size_t end = text_.find(closing, first);
    if (end == std::string::npos) refuse_damage();
    return text_.substr(first, end - first);
  }

  [[noreturn]] void refuse_damage() const {
    refuse(path_, "the .npy header is damaged (" + printable(text_) + ")");
  }

  [[noreturn]] void refuse_type(const std::string& type) const {
    throw InputError({path_.string(), "dtype", type}, "these are not floats, integers or booleans",
                     "convert the array with astype(numpy.float32)");
  }

  std::filesystem::path path_;
  std::string text_;
};

std::string first_bytes(const std::filesystem::path& path) {
  std::string bytes(std::min<std::size_t>(file_size_bytes(path), kMaxHeaderBytes), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size())) {
    throw InputError({path.string()}, "cannot be read", "check the file's permissions");
  }
  return bytes;
}

std::vector<std::int64_t> dense_strides(const StoredArray& array, bool is_fortran_order) {
  // What reaches this is refused as too large, and one more 31-bit factor cannot overflow.
  constexpr std::int64_t kCeiling = std::int64_t{1} << 32;
  const std::size_t rank = array.shape.size();
  std::vector<std::int64_t> strides(rank);
  std::int64_t stride = array.type.size_bytes;
  for (std::size_t done = 0; done < rank; ++done) {
    const std::size_t axis = is_fortran_order ? done : rank - 1 - done;
    strides[axis] = stride;
    stride = std::min(stride, kCeiling) * array.shape[axis];
  }
  return strides;
}

}  // namespace

StoredArray read_npy_header(const std::filesystem::path& path) {
  const std::string bytes = first_bytes(path);
  if (!starts_with(bytes, kMagic) || bytes.size() < kLengthAt + 4) {
    refuse(path, bytes.empty() ? "the file is empty" : "this is not a .npy file");
  }
  const int version = static_cast<std::uint8_t>(bytes[kVersionAt]);
  if (version < 1 || version > 3) refuse(path, fmt::format(".npy version {} is unknown", version));
  const std::size_t text_at = kLengthAt + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t at = text_at; at-- > kLengthAt;) {
    length = length << 8 | static_cast<std::uint8_t>(bytes[at]);
  }
  if (length > bytes.size() - text_at) refuse(path, "the .npy header is cut short or damaged");

  const Dictionary dictionary(path, bytes.substr(text_at, length));
  StoredArray array{path, dictionary.type(), dictionary.shape()};
  array.strides_bytes = dense_strides(array, dictionary.is_fortran_order());
  array.start_bytes = text_at + length;
  // A copy in text mode, or a header that lags behind the data, shows only here.
  const std::int64_t extra_bytes = file_size_bytes(path) - checked_end_bytes(array);
  if (extra_bytes > 0) {
    refuse(path, fmt::format("the file has {} bytes more than its header says", extra_bytes));
  }
  return array;
}

std::string npy_header(const ElementType& type, std::int64_t rows, std::int64_t cols) {
  constexpr std::size_t kTextBytes = kWrittenHeaderBytes - kLengthAt - 2;
  const char kind = type.kind == ElementKind::kFloat    ? 'f'
                    : type.kind == ElementKind::kSigned ? 'i'
                                                        : 'u';
  std::string text =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                  type.size_bytes == 1 ? '|' : '<', kind, type.size_bytes, rows, cols);
  text.resize(kTextBytes - 1, ' ');
  return kMagic + std::string{1, 0, kTextBytes, 0} + text + '\n';
}

}  // namespace vp_npu
