#include "platform/contract/stream_bench.hpp"

#include <algorithm>
#include <utility>

#include "models/arch/isa/assembly.hpp"
#include "platform/contract/subject.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu::contract {
namespace {

constexpr Address kStreamAddress = kDramBase;
constexpr Address kMemoryAddress = kDramBase + kMiB;

}  // namespace

class StreamBench::Platform : public Listener {
 public:
  Platform(const Hardware& hardware, const Registry& registry) : soc_("soc", hardware, registry) {
    soc_.npu().probe().attach(*this);
  }

  Launched launch(const Listing& listing) {
    const std::string head = ".needs dma_engines=1\n.entry \"main\"\n.core\n";
    const Bytes stream = encode(assemble(head + listing.code + "\nEND", listing.what));
    offsets_ = decode_stream(stream, listing.what).entries.front().sections.front().offsets;
    seen_ = {};
    seen_.memory = listing.memory;
    soc_.host().run([&] { run_firmware(stream, listing.blanked_instruction); });
    return std::move(seen_);
  }

 private:
  void run_firmware(const Bytes& stream, int blanked_instruction) {
    Host& host = soc_.host();
    const vp_npu_hooks hooks = host.driver_hooks();
    vp_npu_device device{};
    vp_npu_program loaded{};
    require(vp_npu_open(&device, &hooks) == VP_NPU_OK &&
                vp_npu_load(&device, stream.data(), stream.size(), kStreamAddress, "main",
                            &loaded) == VP_NPU_OK,
            "the driver could not load a stream");
    if (blanked_instruction >= 0) {
      std::uint8_t blank = 0;
      host.debug_access(Direction::kWrite, kStreamAddress + offsets_[blanked_instruction], &blank,
                        1);
    }
    access_memory(Direction::kWrite);
    require(vp_npu_launch(&device, &loaded, kMemoryAddress) == VP_NPU_OK, "the device stays busy");
    const auto collect = [](void* tokens, std::uint32_t token) {
      static_cast<std::vector<std::uint32_t>*>(tokens)->push_back(token);
    };
    if (vp_npu_wait(&device, collect, &seen_.tokens) == VP_NPU_FAULTED) {
      seen_.fault = static_cast<vp_npu_fault>(device.fault_code);
      seen_.faulting_instruction =
          std::find(offsets_.begin(), offsets_.end(), device.fault_offset) - offsets_.begin();
      if (const auto& report = soc_.npu().last_fault()) seen_.fault_detail = report->detail;
    }
    access_memory(Direction::kRead);
  }

  void access_memory(Direction direction) {
    if (seen_.memory.empty()) return;
    soc_.host().debug_access(direction, kMemoryAddress, seen_.memory.data(), seen_.memory.size());
  }

  void launch_started(const Launch& /*launch*/, Picoseconds time) override {
    ++seen_.starts_reported;
    start_ = time;
  }
  void launch_finished(bool /*faulted*/, std::int64_t instructions, Picoseconds time) override {
    ++seen_.ends_reported;
    seen_.instructions = instructions;
    seen_.time = time - start_;
  }
  void command_started(const Execution& /*execution*/, const SequencerState& /*state*/) override {
    ++seen_.commands_started;
  }
  void command_finished(const Execution& execution, const SequencerState& /*state*/) override {
    seen_.commands.push_back({*execution.command->instruction, *execution.command, execution.start,
                              execution.end, execution.work});
    seen_.commands.back().command.instruction = nullptr;
  }

  Soc soc_;
  std::vector<std::uint32_t> offsets_;  // by instruction
  Picoseconds start_ = 0;
  Launched seen_;
};

StreamBench::StreamBench(const Hardware& hardware, const Registry& registry)
    : platform_(std::make_unique<Platform>(hardware, registry)) {}

StreamBench::~StreamBench() = default;

Launched StreamBench::launch(const Listing& listing) {
  try {
    return platform_->launch(listing);
  } catch (const std::exception& error) {
    throw std::runtime_error(listing.what + ": " + error.what());
  }
}

Launched StreamBench::run(const Listing& listing) {
  Launched launched = launch(listing);
  require(launched.fault == VP_NPU_FAULT_NONE, "{}: the device faulted: {}", listing.what,
          launched.fault_detail);
  return launched;
}

}  // namespace vp_npu::contract
