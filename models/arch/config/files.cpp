#include "models/arch/config/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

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
    if (high == 0 && low == 0) refuse_encoding(source);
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

void unify_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

void check_size(const std::filesystem::path& path, std::uintmax_t bytes, std::size_t max_bytes) {
  if (bytes <= max_bytes) return;
  throw InputError({path.string()}, "the file is " + over_limit(max_bytes),
                   "check that it is the right file");
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  std::error_code is_stream;
  const std::uintmax_t size = std::filesystem::file_size(path, is_stream);
  if (!is_stream) check_size(path, size, max_bytes);
  // Growing would hold the bytes twice, while room that stays unused costs nothing.
  std::string bytes;
  bytes.reserve(is_stream ? std::min(max_bytes, kMaxTokenizerBytes) : size);

  const std::unique_ptr<std::FILE, FileCloser> file(std::fopen(path.c_str(), "rb"));
  std::array<char, 1 << 14> block{};
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file.get());
    check_size(path, bytes.size() + count, max_bytes);
    bytes.append(block.data(), count);
  }
  if (!file || std::ferror(file.get())) {
    const std::string cause = std::strerror(errno);
    throw InputError({path.string()}, "cannot be read (" + cause + ")",
                     "check the path and the file's permissions");
  }
  return bytes;
}

std::string decode_text(std::string bytes, const std::string& source) {
  if (starts_with(bytes, "PK\3\4")) {
    throw InputError({source}, "this is a workbook, a document or an archive",
                     "save it as plain text or CSV");
  }
  if (bytes.size() >= 2) {
    // Without a mark, the zero half of a first ASCII character tells the byte order.
    const bool big_endian = starts_with(bytes, "\xFE\xFF") || bytes[0] == '\0';
    const bool little_endian = starts_with(bytes, "\xFF\xFE") || bytes[1] == '\0';
    if (big_endian || little_endian) bytes = from_utf16(bytes, big_endian, source);
  }
  if (bytes.find('\0') != std::string::npos) refuse_encoding(source);
  if (bytes.compare(0, kUtf8Mark.size(), kUtf8Mark) == 0) bytes.erase(0, kUtf8Mark.size());
  unify_line_ends(bytes);
  return bytes;
}

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  return decode_text(read_file(path, max_bytes), path.string());
}

// Decoded text has no CR, so `to_strict_json` uses it for a byte that is no character.
std::string line_and_column(std::string_view text, std::size_t offset) {
  text = text.substr(0, offset);
  const std::string_view line = text.substr(text.rfind('\n') + 1);
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80 && byte != '\r'; };
  return "line " + std::to_string(1 + std::count(text.begin(), text.end(), '\n')) + ", column " +
         std::to_string(1 + std::count_if(line.begin(), line.end(), starts_character));
}

}  // namespace vp_npu
