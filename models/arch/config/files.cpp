#include "models/arch/config/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string_view>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

[[noreturn]] void refuse_encoding(const std::string& source) {
  throw InputError({source}, "this is not text in UTF-8 or UTF-16",
                   "check that it is the right file, and save it as UTF-8");
}

std::string from_utf16(const std::string& bytes, bool big_endian, const std::string& source) {
  if (bytes.size() % 2 != 0) refuse_encoding(source);
  std::u16string units;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? at : at + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? at + 1 : at]);
    units += static_cast<char16_t>(high << 8 | low);
  }
  try {
    // The standard library's only conversion from UTF-16 that is not deprecated.
    const auto text = std::filesystem::path(units).u8string();
    return {text.begin(), text.end()};
  } catch (const std::system_error&) {
    refuse_encoding(source);
  }
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const std::unique_ptr<std::FILE, FileCloser> file(std::fopen(path.c_str(), "rb"));
  std::string bytes;
  std::array<char, 1 << 14> block{};
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (bytes.size() > max_bytes) {
      throw InputError({path.string()}, "the file is over " + std::to_string(max_bytes) + " bytes",
                       "check that it is the right file");
    }
  }
  if (!file || std::ferror(file.get())) {
    const std::string cause = std::strerror(errno);
    throw InputError({path.string()}, "cannot be read (" + cause + ")",
                     "check the path and the file's permissions");
  }
  return bytes;
}

std::string decode_text(const std::string& bytes, const std::string& source) {
  std::string text = bytes;
  if (bytes.size() >= 2) {
    // Without a mark, the zero half of a first ASCII character tells the byte order.
    const bool big_endian = bytes.compare(0, 2, "\xFE\xFF") == 0 || bytes[0] == '\0';
    const bool little_endian = bytes.compare(0, 2, "\xFF\xFE") == 0 || bytes[1] == '\0';
    if (big_endian || little_endian) text = from_utf16(bytes, big_endian, source);
  }
  if (text.find('\0') != std::string::npos) refuse_encoding(source);
  if (text.compare(0, kUtf8Mark.size(), kUtf8Mark) == 0) text.erase(0, kUtf8Mark.size());
  return text;
}

}  // namespace vp_npu
