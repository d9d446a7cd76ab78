#include "traces/timeline/trace_file.hpp"

#include <utility>

#include "models/arch/output/output_error.hpp"

namespace vp_npu {

TraceFile::TraceFile(std::filesystem::path path) : path_(std::move(path)) {
  if (path_.empty()) return;
  file_.open(path_, std::ios::binary);
  note_failure();
  check();
  can_seek_ = file_.tellp() >= 0;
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

void TraceFile::flush() {
  if (!is_open()) return;
  flushed_ = size();
  const bool ends = can_seek_ && !ending_.empty();
  if (ends) buffer_ += ending_;
  file_ << buffer_ << std::flush;
  if (ends) file_.seekp(flushed_);
  note_failure();
  buffer_.clear();
}

void TraceFile::close() {
  if (!is_open()) return;
  buffer_ += std::exchange(ending_, {});
  flush();
  file_.close();
  note_failure();
}

void TraceFile::check() const {
  if (failure_) throw OutputError(path_, failure_);
}

void TraceFile::note_failure() {
  if (file_.fail() && !failure_) failure_ = last_system_error();
}

}  // namespace vp_npu
