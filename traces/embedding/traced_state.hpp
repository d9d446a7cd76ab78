// The NPU's state as plain variables, which SystemC's own trace files sample.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/arch/hardware.hpp"
#include "models/probe/listener.hpp"

namespace sc_core {
class sc_trace_file;
}

namespace vp_npu {

class TracedState : public Listener {
 public:
  explicit TracedState(const Hardware& hardware);

  // Each name starts with `prefix` and a dot.
  void add_to(sc_core::sc_trace_file* file, const std::string& prefix) const;

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_started(const Execution& execution, const SequencerState& state) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;
  void token_written(std::uint32_t token, Picoseconds time) override;
  void interrupt_changed(bool level, Picoseconds time) override;

 private:
  struct EngineState {
    bool busy = false;
    int operator_id = -1, step = -1, layer = -1;  // of its latest command
  };

  EngineState& engine_of(const Execution& execution);

  int queues_;                        // per core
  std::vector<EngineState> engines_;  // core by core
  bool running_ = false;
  bool faulted_ = false;
  bool interrupt_ = false;
  unsigned token_ = 0;
  unsigned tokens_ = 0;
  unsigned long long dram_read_bytes_ = 0;  // the type for which sc_trace has 64 bits everywhere
  unsigned long long dram_write_bytes_ = 0;
};

}  // namespace vp_npu
