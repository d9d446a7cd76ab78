// Where and how an array's elements lie in a file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace vp_npu {

enum class ElementKind : std::uint8_t { kUnsigned, kSigned, kFloat };

struct ElementType {
  ElementKind kind = ElementKind::kFloat;
  std::int64_t size_bytes = 4;
  bool big_endian = false;
};

struct StoredArray {
  std::filesystem::path path;
  ElementType type;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides_bytes;
  std::int64_t start_bytes = 0;
  bool rows_are_first = false;  // known, so that the other dimensions make up the columns
  // An element q stands for scale * (q + offset).
  double scale = 1;
  double offset = 0;

  bool can_be_negative() const { return type.kind != ElementKind::kUnsigned || offset < 0; }
};

// Throws InputError unless `path` is an ordinary file.
std::int64_t file_size_bytes(const std::filesystem::path& path);

// The offset just past the last element. Throws InputError if the file ends before that, or if the
// array is empty or too large to load.
std::int64_t checked_end_bytes(const StoredArray& array);

// The values, with the last dimension running fastest. Throws InputError.
std::vector<float> read_values(const StoredArray& array);

}  // namespace vp_npu
