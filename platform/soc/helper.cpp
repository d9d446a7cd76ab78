#include "platform/soc/helper.hpp"

#include <cmath>
#include <utility>

#include "models/arch/isa/footprint.hpp"
#include "models/npu/builtin_models.hpp"

namespace vp_npu {

class Helper::WriteRelay : public Listener {
 public:
  WriteRelay(Probe& from, Probe& to, bool relays_host) : to_(to), relays_host_(relays_host) {
    from.attach(*this);
  }

  void command_finished(const Execution& execution, const SequencerState& /*state*/) override {
    if (execution.command->opcode() != Opcode::kStore) return;
    const auto transfer = execution.command->as<Transfer>();
    for_each_run(region_of(transfer, transfer.to),
                 [&](Address address, std::int64_t /*plane*/, std::int64_t /*row*/) {
                   to_.emit(&Listener::memory_loaded, address, transfer.run_bytes);
                 });
  }

  void sequencer_accessed(const SequencerAccess& access) override {
    if (access.direction == Direction::kWrite)
      to_.emit(&Listener::memory_loaded, access.address, access.bytes);
  }

  void memory_loaded(Address address, std::int64_t bytes) override {
    if (relays_host_) to_.emit(&Listener::memory_loaded, address, bytes);
  }

 private:
  Probe& to_;
  bool relays_host_;
};

Helper::Helper(const Hardware& hardware, Probe& npu)
    : executor_((hardware.name + "_executor").c_str(), hardware, builtin_models()),
      dram_bytes_(npu.counter("helpers.dram_bytes")) {
  executor_.probe().attach(*this);
}

Helper::~Helper() = default;

void Helper::share_writes_with(Probe& npu) {
  if (from_npu_) return;
  from_npu_ = std::make_unique<WriteRelay>(npu, executor_.probe(), true);
  to_npu_ = std::make_unique<WriteRelay>(executor_.probe(), npu, false);
}

std::map<std::string, GpuWork> Helper::take_work() {
  const Parameters& rates = executor_.hardware().platform;
  for (auto& [phase, work] : work_) {
    if (executor_.hardware().name != "gpu") break;  // the host's time is counted as busy instead
    work.energy_mj = 2 * static_cast<double>(work.macs) * rates.real("gpu.pj_per_flop") * kMjPerPj +
                     rates.real("gpu.active_mw") * to_ms(work.time) / 1e3;
  }
  running_ = nullptr;
  return std::exchange(work_, {});
}

// Its entry points are the NPU's, after "gpu_" or "host_".
void Helper::launch_started(const Launch& launch, Picoseconds time) {
  running_ = &work_[launch.entry.substr(launch.entry.find('_') + 1)];
  ++running_->hand_overs;
  const Hardware& hardware = executor_.hardware();
  launched_ = time - std::llround(hardware.platform.real(hardware.name + ".launch_us") * 1e6);
}

void Helper::launch_finished(bool /*faulted*/, std::int64_t /*instructions*/, Picoseconds time) {
  if (running_ != nullptr) running_->time += time - launched_;
}

void Helper::command_finished(const Execution& execution, const SequencerState& /*state*/) {
  const std::int64_t bytes = execution.work.dram_read_bytes + execution.work.dram_write_bytes;
  dram_bytes_ += bytes;
  if (running_ == nullptr) return;
  running_->macs += execution.work.macs;
  running_->dram_bytes += bytes;
}

}  // namespace vp_npu
