// The header of NumPy's .npy format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "platform/tensors/stored_array.hpp"

namespace vp_npu {

// Reads versions 1 to 3, and checks the file's size. Throws InputError.
StoredArray read_npy_header(const std::filesystem::path& path);

// For a little-endian matrix in C order. Its length is fixed, so rows can be added in place.
std::string npy_header(const ElementType& type, std::int64_t rows, std::int64_t cols);

}  // namespace vp_npu
