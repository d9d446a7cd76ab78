// Gathers what a run's report shows beyond its result: the first layer of each phase, engine by
// engine, and power over time. Both stay small, as neighbours merge when there are too many.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <ostream>
#include <vector>

#include "models/probe/listener.hpp"

namespace vp_npu {

class RunReport : public Listener {
 public:
  // `memory_map` may be null.
  void write(const nlohmann::ordered_json& result, const nlohmann::ordered_json& memory_map,
             std::ostream& out) const;

  void launch_started(const Launch& launch, Picoseconds time) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;
  void power_span_measured(const PowerSpan& span) override;

 private:
  // Commands of one operator on one engine.
  struct Stretch {
    Picoseconds start, end, occupied;
    std::int64_t operator_id, commands;
  };

  struct Timeline {
    Launch launch;
    Picoseconds start = 0;
    std::vector<std::vector<Stretch>> engines;
    std::int64_t layer = -1;
    std::int64_t stretches = 0;
    Picoseconds grain = 0;  // commands that start within it merge

    void add(std::vector<Stretch>& engine, const Stretch& stretch);
    void coarsen();
    nlohmann::ordered_json describe() const;
  };

  void add_power(const PowerSpan& span);

  std::vector<Timeline> timelines_;
  bool records_ = false;
  std::vector<PowerSpan> power_;
  Picoseconds power_grain_ = 0;
};

}  // namespace vp_npu
