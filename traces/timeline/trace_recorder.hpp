// Writes a run as a VCD and as a Perfetto trace: all of it in outline, and a window in detail.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/probe/listener.hpp"
#include "traces/timeline/command_tracer.hpp"
#include "traces/timeline/overview.hpp"
#include "traces/timeline/power_track.hpp"
#include "traces/timeline/trace_output.hpp"
#include "traces/timeline/trace_window.hpp"
#include "traces/timeline/window_filter.hpp"

namespace vp_npu {

struct TraceOptions {
  std::filesystem::path vcd, perfetto;  // an empty path is no file
  TraceWindow window;
  // For both files together. Headers and the last events add up to 100 KB a core.
  std::int64_t budget_bytes = 48'000'000;
};

struct TraceSummary {
  std::int64_t commands_traced = 0;
  std::int64_t commands_total = 0;
  std::string coverage;  // one sentence: what the files hold in detail, and what they leave out
};

class TraceRecorder : public Listener {
 public:
  // Throws OutputError if a file cannot be created.
  explicit TraceRecorder(const TraceOptions& options);
  TraceRecorder(const TraceRecorder&) = delete;
  TraceRecorder& operator=(const TraceRecorder&) = delete;
  ~TraceRecorder() override;  // completes the files if `finish` was not called

  // Completes the files, wherever the run stopped. Throws OutputError if a write failed.
  TraceSummary finish();
  // Makes them readable as far as they go, and throws likewise.
  void flush();
  void check_files() const { output_.check(); }

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_started(const Execution& execution, const SequencerState& state) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;
  void core_drained(int core, const Scope& scope, Picoseconds time) override;
  void token_written(std::uint32_t token, Picoseconds time) override;
  void interrupt_changed(bool level, Picoseconds time) override;
  void power_span_began(Picoseconds time) override;
  void power_span_measured(const PowerSpan& span) override;

 private:
  struct Tracks {
    Tracks(TraceOutput& output, const EngineLayout& engines, std::int64_t overview_bytes);

    void hide_commands(Picoseconds time);

    EngineLayout layout;
    Overview overview;
    std::vector<CommandTracer> commands;  // by core
    std::optional<PowerTrack> power;
  };

  // The first launch tells which engines there are, so the files' headers wait for it.
  Tracks& declare_tracks(const EngineLayout& layout);
  bool window_pays_for_marks(const Tracks& tracks) const;
  template <class Write>
  void charge_to_window(Write&& write);

  TraceOutput output_;
  std::int64_t overview_bytes_;
  WindowFilter filter_;
  std::optional<Tracks> tracks_;

  const Launch* launch_ = nullptr;
  Picoseconds now_ = 0;
  std::optional<Picoseconds> early_interrupt_;  // when it rose, if that was before any launch
  bool has_power_meter_ = false;
  std::int64_t commands_total_ = 0;
  std::string coverage_ = "No trace was written.";
};

}  // namespace vp_npu
