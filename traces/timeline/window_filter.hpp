// Decides which commands are traced one by one, and keeps them within their budget.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/probe/listener.hpp"
#include "traces/timeline/trace_window.hpp"

namespace vp_npu {

class WindowFilter {
 public:
  WindowFilter(const TraceWindow& window, std::int64_t budget_bytes);

  void begin_launch(const std::string& phase);

  // Once per command, as it starts.
  bool admit(const Execution& execution) {
    if (current_ == nullptr) return false;
    const Scope& scope = execution.command->scope;
    return current_->steps.contains(scope.step) && current_->layers.contains(scope.layer) &&
           current_->time_ps.contains(execution.start) && admit_match(execution);
  }

  // The budget of the launch's share.
  void charge(std::int64_t bytes) {
    if (current_ != nullptr) current_->bytes_left -= bytes;
  }
  bool has_room() const { return current_ != nullptr && current_->bytes_left > 0; }

  std::int64_t admitted() const;

  // Such as "all 912 commands of decode token 0 layer 0".
  std::string describe() const;

 private:
  // A part of the window with a budget of its own, so that prefill cannot crowd decode out.
  struct Share {
    std::string phase;  // empty for any
    IndexRange steps, layers, time_ps;
    bool first_step_only = false;  // the first match narrows `steps` to its own
    bool first_layer_only = false;
    std::int64_t bytes_left = 0;
    std::int64_t matched = 0;
    std::int64_t admitted = 0;
    Picoseconds last_admitted = 0;
  };

  bool admit_match(const Execution& execution);
  static std::string name_of(const Share& share);

  std::vector<Share> shares_;
  Share* current_ = nullptr;
};

}  // namespace vp_npu
