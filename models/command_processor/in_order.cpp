// The built-in command processor. Core 0's thread takes the doorbell, starts the other cores'
// sequencers, runs its own, and ends the launch when all have finished.
#include <deque>
#include <fmt/core.h>

#include "firmware/stream_format.h"
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/fault.hpp"
#include "models/command_processor/command_processor.hpp"
#include "models/command_processor/command_processor_models.hpp"
#include "models/command_processor/sequencer.hpp"
#include "models/common/clock.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

class InOrderCommandProcessor : public CommandProcessor {
 public:
  InOrderCommandProcessor(const sc_core::sc_module_name& name, const ComponentContext& context)
      : CommandProcessor(name),
        hardware_(context.hardware),
        clock_(context.clock),
        probe_(context.probe),
        cores_(static_cast<int>(hardware_.cores())),
        launch_time_(clock_.cycles(context.parameters.integer("launch_cycles"))),
        synchroniser_(cores_, clock_),
        pending_(cores_) {
    for (int core = 0; core < cores_; ++core) {
      sequencers_.emplace_back(core, context, synchroniser_);
      sc_core::sc_spawn([this, core] { core == 0 ? lead() : follow(core); },
                        fmt::format("core{}_sequencer", core).c_str());
    }
  }

 private:
  void end_of_elaboration() override {
    const int queues = static_cast<int>(engines.size()) / cores_;
    for (int core = 0; core < cores_; ++core) {
      for (int queue = 0; queue < queues; ++queue)
        sequencers_[core].queues().add_engine(*engines[core * queues + queue]);
      sequencers_[core].connect(*control[0], *memory[0]);
    }
    control->on_reset([this] { synchroniser_.abort({VP_NPU_FAULT_NONE, 0, "reset"}); });
  }

  void lead() {
    for (;;) {
      request_ = control->await_doorbell();
      synchroniser_.reset();
      if (launch_time_ != sc_core::SC_ZERO_TIME) wait(launch_time_);
      std::vector<Section> sections;
      try {
        sections = find_entry();
      } catch (const DeviceFault& fault) {
        synchroniser_.abort({fault.code(), 0, fault.what()});
      }
      if (!synchroniser_.fault()) run(sections);
      control->finish(synchroniser_.fault());
    }
  }

  void follow(int core) {
    Sequencer& sequencer = sequencers_[core];
    for (;;) {
      while (pending_[core] == nullptr) synchroniser_.sleep(sequencer.actor());
      run_section(core);
      if (running_ == 0) synchroniser_.wake(sequencers_.front().actor());
    }
  }

  void run(const std::vector<Section>& sections) {
    probe_.emit(&Listener::launch_started, launch_, clock_.now_ps());
    instructions_ = 0;
    running_ = sections.size();
    for (std::size_t core = 0; core < sections.size(); ++core) {
      pending_[core] = &sections[core];
      synchroniser_.wake(sequencers_[core].actor());
    }
    run_section(0);
    while (running_ > 0) synchroniser_.sleep(sequencers_.front().actor());
    probe_.emit(&Listener::launch_finished, synchroniser_.fault().has_value(), instructions_,
                clock_.now_ps());
  }

  void run_section(int core) {
    const std::int64_t executed =
        sequencers_[core].run(request_, *pending_[core], launch_.operators.size());
    instructions_ += executed;
    pending_[core] = nullptr;
    --running_;
  }

  Stream fetch_tables() {
    Sequencer& sequencer = sequencers_.front();
    Bytes tables(VP_NPU_HEADER_BYTES);
    sequencer.fetch_tables(request_.stream, tables.data(), VP_NPU_HEADER_BYTES);
    const std::uint32_t code_offset = vp_npu_read32(&tables[VP_NPU_HEADER_CODE_OFFSET]);
    if (code_offset > tables.size() && code_offset <= VP_NPU_STREAM_MAX_BYTES) {
      tables.resize(code_offset);
      sequencer.fetch_tables(request_.stream + VP_NPU_HEADER_BYTES, &tables[VP_NPU_HEADER_BYTES],
                             code_offset - VP_NPU_HEADER_BYTES);
    }
    const vp_npu_stream_problem problem = vp_npu_check_tables(tables.data(), tables.size());
    if (problem != VP_NPU_STREAM_OK)
      throw DeviceFault(VP_NPU_FAULT_BAD_STREAM, vp_npu_stream_problem_text(problem));
    return decode_tables(tables.data());
  }

  // Gives its sections, and describes it in `launch_`.
  std::vector<Section> find_entry() {
    Stream stream = fetch_tables();
    if (stream.cores > hardware_.cores() ||
        stream.sram_bytes > hardware_.sram_bytes() - request_.cache_sram_bytes ||
        stream.dma_engines > hardware_.dma_engines() ||
        stream.weight_cache_bytes > hardware_.weight_cache_bytes()) {
      throw DeviceFault(VP_NPU_FAULT_BAD_STREAM,
                        "the stream needs more cores, SRAM, weight cache or DMA engines");
    }
    if (request_.entry >= stream.entries.size()) {
      throw DeviceFault(VP_NPU_FAULT_BAD_STREAM,
                        fmt::format("there is no entry point {}", request_.entry));
    }
    EntryPoint& entry = stream.entries[request_.entry];
    if (stream.operators.empty()) stream.operators.emplace_back();  // 0 is always an operator
    launch_ = {entry.name, std::move(stream.operators),
               static_cast<int>(sequencers_.front().queues().size()), cores_};
    return std::move(entry.sections);
  }

  const Hardware& hardware_;
  const Clock& clock_;
  Probe& probe_;
  int cores_;
  sc_core::sc_time launch_time_;
  Synchroniser synchroniser_;
  std::deque<Sequencer> sequencers_;

  LaunchRequest request_;
  Launch launch_;
  std::vector<const Section*> pending_;  // by core, until it has run it
  std::size_t running_ = 0;
  std::int64_t instructions_ = 0;
};

}  // namespace

Implementation in_order_command_processor() {
  return implement<InOrderCommandProcessor>(describe_in_order_command_processor());
}

}  // namespace vp_npu
