// The statistics, result and traces of one NPU. Link vp_npu::traces.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace sc_core {
class sc_trace_file;
}

namespace vp_npu {

class Npu;
class Request;

struct RecorderOptions {
  std::filesystem::path vcd, perfetto;  // an empty path is no file
  std::string window;                   // as --trace-window; empty for the default
};

// Is made before the simulation starts, and destroyed before its NPU. A file that cannot be written
// is a std::runtime_error, and an earlier result or report of that name then stays whole.
class Recorder {
 public:
  explicit Recorder(Npu& npu, const RecorderOptions& options = {});
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();  // completes the traces

  // Adds the NPU's state to a file of the caller's, before the simulation starts. The recorder must
  // live until that file is closed.
  void trace(sc_core::sc_trace_file* file);

  // Starts the statistics afresh, and gives the result its workload, prompt and constraints. Throws
  // std::logic_error while the NPU runs.
  void start_inference(const Request& request);

  // result.json for the latest inference, as far as its launches have ended.
  std::string result_json() const;
  void write_result(const std::filesystem::path& file) const;
  // The same as a page for people, without the memory maps.
  void write_report(const std::filesystem::path& file) const;
  // One of its numbers, such as "/phases/decode/tokens_per_s". Throws std::out_of_range for none.
  double figure(const std::string& json_pointer) const;

  // Makes the trace files readable as far as they go. Tracing goes on.
  void flush();
  // Completes them, and adds what they cover to the result.
  void finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vp_npu
