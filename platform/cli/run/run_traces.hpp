// The trace files of a run, which are completed even if the run is interrupted.
#pragma once

#include <cstdint>

#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/options/options.hpp"
#include "traces/timeline/trace_recorder.hpp"

namespace vp_npu {

// From the first launch on, a signal waits for the next command's end. An exception cannot leave
// the simulation from there, so this ends the program itself, as it does once a write has failed.
class RunTraces : public TraceRecorder {
 public:
  RunTraces(const Options& options, const TraceWindow& window, OutputFolder& files);

  // Finishes the traces, and stages the viewer's file.
  TraceSummary complete();

  void launch_started(const Launch& launch, Picoseconds time) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;

 private:
  void commit_alone();

  const Options& options_;
  OutputFolder& files_;
  std::int64_t commands_ = 0;
};

}  // namespace vp_npu
