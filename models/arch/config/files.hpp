// Reading users' files. Every failure is an InputError that names the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>

namespace vp_npu {

// The file's bytes, unchanged.
std::string read_file(const std::filesystem::path& path,
                      std::size_t max_bytes = std::numeric_limits<std::size_t>::max());

// UTF-8 without a byte-order mark, from UTF-8 or UTF-16 with or without one.
std::string decode_text(const std::string& bytes, const std::string& source);

}  // namespace vp_npu
