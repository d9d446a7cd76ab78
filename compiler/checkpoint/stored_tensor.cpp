#include "compiler/checkpoint/stored_tensor.hpp"

#include <fmt/core.h>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

// None if it overflows.
std::optional<std::uint64_t> bytes_of(const TensorShape& shape, const TensorType& type) {
  std::uint64_t bytes = type.block_bytes;
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) return std::nullopt;
  }
  return bytes / type.block_elements;
}

}  // namespace

const StoredTensor& TensorTable::at(const std::string& name) const {
  if (has(name)) return tensors.at(name);
  throw InputError(
      {source, name}, "the model needs this tensor, and it is missing",
      "use the complete checkpoint of a causal language model, with its own configuration");
}

void TensorTable::add(const StoredTensor& tensor) {
  if (!tensors.emplace(tensor.name, tensor).second) {
    refuse_tensor(tensor, "the tensor appears twice", "download the model again");
  }
}

std::string shape_text(const TensorShape& shape) {
  std::string text;
  for (const std::int64_t extent : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return printable("[" + text + "]");
}

TensorData checked_data(const StoredTensor& tensor, const TensorShape& shape) {
  const TensorType* type = find_tensor_type(tensor.type);
  // Only GGUF, which states no sizes, has blocks. Elsewhere they could lie across a matrix's rows.
  if (type == nullptr || (type->block_elements > 1 && tensor.size_bytes)) {
    refuse_tensor(tensor, "tensor type " + printable(tensor.type) + " is not supported",
                  "use safetensors in F32, F16 or BF16, or GGUF in " + one_of(tensor_type_names()));
  }
  if (tensor.shape != shape) {
    refuse_tensor(tensor,
                  fmt::format("the shape is {}, but the model's configuration needs {}",
                              shape_text(tensor.shape), shape_text(shape)),
                  "use the configuration that belongs to these weights");
  }
  if (shape.back() % type->block_elements != 0) {
    refuse_tensor(tensor,
                  fmt::format("rows of {} are not whole {} blocks", shape.back(), type->name),
                  kDownloadAgain);
  }
  const std::optional<std::uint64_t> bytes = bytes_of(shape, *type);
  if (tensor.size_bytes && tensor.size_bytes != bytes) {
    refuse_tensor(
        tensor,
        fmt::format("{} bytes are not {} of {}", *tensor.size_bytes, shape_text(shape), type->name),
        kDownloadAgain);
  }
  const std::uint64_t file_bytes = tensor.file->size();
  if (!bytes || tensor.offset > file_bytes || *bytes > file_bytes - tensor.offset) {
    refuse_tensor(tensor, fmt::format("the tensor runs past the file's {} bytes", file_bytes),
                  kDownloadAgain);
  }
  return {tensor.file, type, tensor.offset, *bytes};
}

void refuse_tensor(const StoredTensor& tensor, const std::string& problem,
                   const std::string& remedy) {
  throw InputError({tensor.file->path(), printable(tensor.name)}, problem, remedy);
}

}  // namespace vp_npu
