#include "traces/timeline/trace_file.hpp"

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "models/arch/units.hpp"

namespace vp_npu {
namespace {

constexpr std::size_t kBufferBytes = 64 * kKiB;

}  // namespace

TraceFile::TraceFile(std::filesystem::path path) : path_(std::move(path)) {
  if (path_.empty()) return;
  file_.open(path_, std::ios::binary);
  note_failure();
  check();
}

void TraceFile::append(std::string_view text) {
  if (!is_open()) return;
  buffer_ += text;
  if (buffer_.size() >= kBufferBytes) flush();
}

void TraceFile::overwrite(std::int64_t position, std::string_view text) {
  if (!is_open()) return;
  if (position >= flushed_) {
    buffer_.replace(position - flushed_, text.size(), text);
    return;
  }
  file_.seekp(position) << text;
  file_.seekp(flushed_);
  note_failure();
}

void TraceFile::sync(std::string_view ending) {
  if (!is_open()) return;
  flush();
  file_ << ending << std::flush;
  file_.seekp(flushed_);
  note_failure();
}

void TraceFile::close() {
  if (!is_open()) return;
  flush();
  file_.close();
  note_failure();
}

void TraceFile::check() const {
  if (!failure_.empty()) throw std::runtime_error(path_.string() + ": cannot write: " + failure_);
}

void TraceFile::flush() {
  file_ << buffer_;
  note_failure();
  flushed_ = size();
  buffer_.clear();
}

void TraceFile::note_failure() {
  if (file_.fail() && failure_.empty()) failure_ = std::generic_category().message(errno);
}

}  // namespace vp_npu
