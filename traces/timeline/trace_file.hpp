// A buffered file whose bytes can be corrected after they were appended.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace vp_npu {

// Writes never throw, because they happen inside the simulation; `check` tells of a failure.
class TraceFile {
 public:
  // With an empty path, everything is dropped. Throws std::runtime_error.
  explicit TraceFile(std::filesystem::path path);

  bool is_open() const { return file_.is_open(); }
  std::int64_t size() const { return flushed_ + static_cast<std::int64_t>(buffer_.size()); }

  void append(std::string_view text);
  // The bytes must lie within what one call of `append` wrote.
  void overwrite(std::int64_t position, std::string_view text);

  // Puts all onto the disk, and then `ending`. What is appended next replaces that, and must in the
  // end be no shorter.
  void sync(std::string_view ending = {});

  void close();
  void check() const;  // throws std::runtime_error if a write failed

 private:
  void flush();
  void note_failure();

  std::filesystem::path path_;
  std::ofstream file_;
  std::string buffer_;
  std::int64_t flushed_ = 0;
  std::string failure_;
};

}  // namespace vp_npu
