// Writing one file. Every failure is an OutputError.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

namespace vp_npu {

using FileFiller = std::function<void(std::ostream&)>;

// A failure leaves a part of the file, so this is for files that nobody sees yet.
void write_in_place(const std::filesystem::path& file, const FileFiller& fill);

// A plain file is replaced at once or not at all. A link, pipe or device is written through.
void replace_file(const std::filesystem::path& file, const std::string& bytes);

}  // namespace vp_npu
