// Reading users' files. Every failure is an InputError that names the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace vp_npu {

// The file's bytes, unchanged.
std::string read_file(const std::filesystem::path& path,
                      std::size_t max_bytes = std::numeric_limits<std::size_t>::max());

// From UTF-8 or UTF-16, with or without a byte-order mark, to UTF-8 without one. Lines end in LF.
// Other 8-bit encodings pass as they are, since a reader may skip all that is not ASCII in them.
std::string decode_text(std::string bytes, const std::string& source);

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

// "line 3, column 14", in decoded text. Columns count characters.
std::string line_and_column(std::string_view text, std::size_t offset);

}  // namespace vp_npu
