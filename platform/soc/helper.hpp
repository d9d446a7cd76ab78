// The platform's GPU, or the host's CPU where operators are placed on it: an executor of the
// instruction set with the registers of an NPU, and a meter.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "models/npu/npu.hpp"
#include "traces/result/run_result.hpp"

namespace vp_npu {

class Helper : Listener {
 public:
  // From `gpu_hardware` or `host_hardware`. Its DRAM traffic is counted on the NPU's probe too.
  Helper(const Hardware& hardware, Probe& npu);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() override;

  Npu& executor() { return executor_; }

  // Lets the hazard checks on both sides know what the other has written.
  void share_writes_with(Probe& npu);

  // Since the last call, by the NPU's phase.
  std::map<std::string, GpuWork> take_work();

 private:
  class WriteRelay;

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;

  Npu executor_;
  std::int64_t& dram_bytes_;
  std::unique_ptr<WriteRelay> from_npu_, to_npu_;
  std::map<std::string, GpuWork> work_;
  GpuWork* running_ = nullptr;
  Picoseconds launched_ = 0;
};

}  // namespace vp_npu
