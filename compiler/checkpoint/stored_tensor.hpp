// Tensors as a checkpoint's files declare them, whatever the container.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/checkpoint/mapped_file.hpp"
#include "compiler/checkpoint/tensor_types.hpp"

namespace vp_npu {

inline constexpr const char* kDownloadAgain = "the file is truncated or damaged: download it again";

using TensorShape = std::vector<std::int64_t>;  // outermost first

struct StoredTensor {
  std::shared_ptr<const MappedFile> file;
  std::string name;
  std::string type;
  TensorShape shape;
  std::uint64_t offset;                     // from the start of the file
  std::optional<std::uint64_t> size_bytes;  // if the container states it
};

struct TensorTable {
  std::string source;  // the file that lists the tensors
  std::map<std::string, StoredTensor> tensors;

  bool has(const std::string& name) const { return tensors.count(name) > 0; }
  // These throw InputError: for a tensor that is missing, and for one that is there already.
  const StoredTensor& at(const std::string& name) const;
  void add(const StoredTensor& tensor);
};

// A tensor whose bytes are known to lie in its file.
struct TensorData {
  std::shared_ptr<const MappedFile> file;
  const TensorType* type;
  std::uint64_t offset;
  std::uint64_t size_bytes;

  const std::uint8_t* bytes() const { return file->data() + offset; }
};

std::string shape_text(const TensorShape& shape);

// Throws InputError unless the tensor has this shape, a type that can be decoded, and all its
// bytes.
TensorData checked_data(const StoredTensor& tensor, const TensorShape& shape);

[[noreturn]] void refuse_tensor(const StoredTensor& tensor, const std::string& problem,
                                const std::string& remedy);

}  // namespace vp_npu
