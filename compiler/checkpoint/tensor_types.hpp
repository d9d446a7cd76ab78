// The element formats of stored tensors, by the names that safetensors and GGUF share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vp_npu {

struct TensorType {
  const char* name;
  std::int64_t block_elements;
  std::int64_t block_bytes;
  // `count` is whole blocks' worth of elements.
  void (*decode)(const std::uint8_t* bytes, std::int64_t count, float* values);

  std::int64_t bytes_of(std::int64_t count) const { return count / block_elements * block_bytes; }
};

// Null for a type that cannot be decoded.
const TensorType* find_tensor_type(const std::string& name);

std::vector<std::string> tensor_type_names();

// Also of types that cannot be decoded.
std::string ggml_type_name(std::uint32_t number);

}  // namespace vp_npu
