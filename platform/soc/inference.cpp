#include "platform/soc/inference.hpp"

#include <array>
#include <fmt/core.h>
#include <utility>

#include "firmware/little_endian.h"
#include "firmware/parameter_block.h"
#include "models/numerics/number_formats.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu {
namespace {

Address address_of(const Context& context, RegionId region) {
  return kDramBase + context.dram[region].offset;
}

// Reads the logits each time that the NPU has finished some work, before it overwrites them.
class LogitsTap : public Listener {
 public:
  LogitsTap(const Inference& inference, Host& host) : inference_(inference), host_(host) {}

  void command_finished(const Execution& execution, const SequencerState& /*state*/) override {
    fresh_ |= execution.command->opcode() != Opcode::kSync;
  }

  void core_drained(int /*core*/, const Scope& /*scope*/, Picoseconds /*time*/) override {
    if (!std::exchange(fresh_, false)) return;
    std::vector<float> logits(inference_.workload.model.vocab_size);
    Bytes bytes(bytes_of(DataType::kFp32, logits.size()));
    host_.debug_access(Direction::kRead, address_of(inference_.context, RegionId::kActivations),
                       bytes.data(), bytes.size());
    decode_elements(DataType::kFp32, bytes.data(), logits.size(), logits.data());
    inference_.on_logits(logits);
  }

 private:
  const Inference& inference_;
  Host& host_;
  bool fresh_ = false;
};

// What the host runs: an application of the C driver.
class Firmware {
 public:
  Firmware(const Inference& inference, Soc& soc, InferenceOutcome& outcome)
      : inference_(inference),
        context_(inference.context),
        soc_(soc),
        host_(soc.host()),
        outcome_(outcome) {}

  void run() {
    const vp_npu_hooks hooks = host_.driver_hooks();
    require(vp_npu_open(&device_, &hooks), "open the device");
    load_weights();
    std::vector<vp_npu_program> programs;
    for (const CompiledPhase& phase : context_.phases) programs.push_back(load(phase));

    const Picoseconds start = host_.now();
    prepare();
    for (std::size_t phase = 0; phase < programs.size() && !outcome_.fault; ++phase) {
      launch(context_.phases[phase], programs[phase]);
      outcome_.total_time = host_.now() - start;
      if (phase == 0) outcome_.time_to_first_token = outcome_.total_time;
    }
    std::array<std::uint8_t, 4> token{};
    host_.debug_access(Direction::kRead,
                       parameters() + VP_NPU_PARAM_SEQUENCE + VP_NPU_SEQUENCE_NEXT_TOKEN,
                       token.data(), token.size());
    outcome_.next_token = vp_npu_read32(token.data());
  }

 private:
  static void require(vp_npu_status status, const char* action) {
    if (status != VP_NPU_OK)
      throw std::runtime_error(
          fmt::format("the driver could not {}: status {}", action, static_cast<int>(status)));
  }

  Address parameters() const { return address_of(context_, RegionId::kParameters); }

  // A model is loaded long before it is asked anything, so this takes no simulated time.
  void load_weights() {
    const Address base = address_of(context_, RegionId::kWeights);
    if (inference_.write_weights) {
      Bytes piece;
      inference_.write_weights(
          [&](std::int64_t offset, const std::uint8_t* bytes, std::int64_t length) {
            piece.assign(bytes, bytes + length);
            host_.debug_access(Direction::kWrite, base + offset, piece.data(), length);
          });
    }
    soc_.npu().probe().emit(&Listener::memory_loaded, base,
                            context_.dram[RegionId::kWeights].bytes);
  }

  vp_npu_program load(const CompiledPhase& phase) {
    vp_npu_program program{};
    const vp_npu_status status =
        vp_npu_load(&device_, phase.stream.data(), phase.stream.size(),
                    kDramBase + phase.stream_offset, phase.name.c_str(), &program);
    if (status == VP_NPU_WRONG_HARDWARE) {
      throw InputError({phase.file_name()},
                       "the stream needs more cores, SRAM or DMA engines than this hardware has",
                       "compile it for this hardware");
    }
    if (status == VP_NPU_NO_SUCH_ENTRY) {
      throw InputError({phase.file_name()}, "the stream has no entry point named " + phase.name,
                       "write it again with `vp_npu compile`");
    }
    require(status, "load a stream");
    return program;
  }

  void prepare() {
    vp_npu_request request{
        address_of(context_, RegionId::kWeights), address_of(context_, RegionId::kActivations),
        address_of(context_, RegionId::kKvCache), address_of(context_, RegionId::kPrompt)};
    request.layers = inference_.workload.model.layers;
    request.prompt_tokens = inference_.prompt.size();
    request.steps = inference_.workload.max_new_tokens;
    require(vp_npu_prepare(&device_, parameters(), &request, inference_.prompt.data()),
            "write the prompt");
  }

  void launch(const CompiledPhase& phase, const vp_npu_program& program) {
    const Picoseconds busy_before = host_.busy_time();
    host_.prepare_launch();
    require(vp_npu_launch(&device_, &program, parameters()), "launch");
    const auto collect = [](void* tokens, std::uint32_t token) {
      static_cast<std::vector<std::uint32_t>*>(tokens)->push_back(token);
    };
    if (vp_npu_wait(&device_, collect, &outcome_.tokens) == VP_NPU_FAULTED) {
      outcome_.fault = fmt::format("{}: the NPU faulted at offset {:#x}: {}", phase.file_name(),
                                   device_.fault_offset, soc_.npu().last_fault()->detail);
    }
    outcome_.host_times.push_back(host_.busy_time() - busy_before);
  }

  const Inference& inference_;
  const Context& context_;
  Soc& soc_;
  Host& host_;
  InferenceOutcome& outcome_;
  vp_npu_device device_{};
};

}  // namespace

InferenceOutcome run_inference(const Inference& inference, const Hardware& hardware,
                               const Registry& registry) {
  Soc soc("soc", hardware, registry);
  Probe& probe = soc.npu().probe();
  Statistics statistics(probe, hardware.clock_mhz());
  LogitsTap logits(inference, soc.host());
  probe.attach(statistics);
  if (inference.on_logits) probe.attach(logits);
  for (Listener* listener : inference.listeners) probe.attach(*listener);

  InferenceOutcome outcome;
  soc.host().run([&] { Firmware(inference, soc, outcome).run(); });
  outcome.phases = statistics.phases();
  return outcome;
}

}  // namespace vp_npu
