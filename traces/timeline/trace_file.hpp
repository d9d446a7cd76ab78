// A buffered file whose bytes can be corrected after they were appended.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

namespace vp_npu {

// Writes never throw, because they happen inside the simulation; `check` tells of a failure.
class TraceFile {
 public:
  // With an empty path, everything is dropped. Throws OutputError.
  explicit TraceFile(std::filesystem::path path);

  bool is_open() const { return file_.is_open(); }
  std::int64_t size() const { return flushed_ + static_cast<std::int64_t>(buffer_.size()); }

  // What closes the format. It follows each piece that goes to the disk, so that the file opens
  // even if the process is killed.
  void set_ending(std::string_view ending) { ending_ = ending; }

  // The parts go to the disk together.
  template <class... Parts>
  void append(const Parts&... parts) {
    if (!is_open()) return;
    (buffer_.append(parts), ...);
    if (buffer_.size() >= kBufferBytes) flush();
  }
  // The bytes must lie within what one call of `append` wrote.
  void overwrite(std::int64_t position, std::string_view text);

  void flush();

  void close();
  void check() const;  // throws OutputError if a write failed

 private:
  static constexpr std::size_t kBufferBytes = 65536;

  void note_failure();

  std::filesystem::path path_;
  std::ofstream file_;
  bool can_seek_ = false;
  std::string buffer_;
  std::string ending_;
  std::int64_t flushed_ = 0;
  std::error_code failure_;
};

}  // namespace vp_npu
