#include "platform/cli/run/run_traces.hpp"

#include <fmt/core.h>
#include <fstream>
#include <unistd.h>

#include "models/arch/output/output_error.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/earlier_output.hpp"
#include "platform/cli/files/interruption.hpp"
#include "platform/cli/files/leftovers.hpp"
#include "platform/cli/subcommands.hpp"
#include "traces/timeline/gtkwave_save.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kCommandsPerCheck = 1024;

}  // namespace

RunTraces::RunTraces(const Options& options, const TraceWindow& window, OutputFolder& files)
    : TraceRecorder({options.vcd ? files.stage(kVcdFile) : "",
                     options.perfetto ? files.stage(kPerfettoFile) : "", window}),
      options_(options),
      files_(files) {}

TraceSummary RunTraces::complete() {
  TraceSummary summary = finish();
  if (options_.vcd) {
    std::ifstream vcd(files_.staged(kVcdFile));
    files_.write(kGtkwaveFile, [&](std::ostream& out) { write_gtkwave_save(vcd, kVcdFile, out); });
  }
  return summary;
}

void RunTraces::launch_started(const Launch& launch, Picoseconds time) {
  defer_interruption();
  TraceRecorder::launch_started(launch, time);
}

void RunTraces::command_finished(const Execution& execution, const SequencerState& state) {
  TraceRecorder::command_finished(execution, state);
  try {
    if (accept_interruption()) commit_alone();
    if (++commands_ % kCommandsPerCheck == 0) check_files();
  } catch (const OutputError& error) {
    log_output_error(options_, error);
    stop_deferring_interruption();
    remove_leftovers();
    _exit(static_cast<int>(ExitStatus::kBadInput));
  }
}

void RunTraces::commit_alone() {
  complete();
  const std::string subfolder = holds_earlier_output(files_) ? kInterruptedFolder : "";
  files_.keep_only({kVcdFile, kGtkwaveFile, kPerfettoFile}, subfolder);
  retire_traces(files_, subfolder);
  files_.commit(fmt::format("The traces up to there are in {}, and no other file was changed.",
                            (files_.path() / subfolder / "").string()));
}

}  // namespace vp_npu
