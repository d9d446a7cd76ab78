#include "tests/fuzz/stream_runner.hpp"

#include <array>
#include <random>
#include <systemc>

#include "compiler/workload/configuration.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/fault.hpp"
#include "models/arch/isa/assembly.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/unit/npu/npu_rig.hpp"
#include "traces/check/hazard_monitor.hpp"
#include "traces/statistics/statistics.hpp"

namespace vp_npu::test::fuzz {
namespace {

// Endless streams are valid, so the host ends them.
constexpr std::uint32_t kWatchdogUs = 15;
constexpr std::size_t kMostTokens = 24;
// A valid command can keep the kernels busy for hours.
constexpr double kMostComputedBytes = 64 * kKiB;

constexpr std::int64_t kMemoryBytes = 4 * kKiB;  // of each SRAM, and of the weight cache
constexpr std::uint32_t kCleanToken = 77;
constexpr const char* kCleaning = R"(
.needs cores=2
.entry "main"
.core
LOAD run_bytes=4096 rows=1 planes=1 from.address=r1
COPY run_bytes=4096 rows=1 planes=1 to.address=0x4000000000 signal=s1
END
.core
COPY run_bytes=4096 rows=1 planes=1 from.address=0x4000000000 wait=s1
WAIT
WRITE_TOKEN a=77
END)";

// Small integers, which serve as indices and counts, and then noise, with NaNs and infinities.
Bytes initial_memory() {
  Bytes bytes(kMemoryBytes);
  for (std::size_t word = 0; word < 64; ++word) bytes[4 * word] = word % 4;
  std::minstd_rand noise;
  for (std::size_t place = 256; place < bytes.size(); ++place) bytes[place] = noise() >> 8;
  return bytes;
}

Hardware small_hardware(std::vector<std::string> settings) {
  settings.insert(settings.end(), {"cores=2", "sram.size_kb=4", "weight_cache.size_kb=4",
                                   "dram.capacity_gb=0.03125", "power.switch_us=1"});
  for (std::string& setting : settings) setting.insert(0, "hardware.");
  return parse_configuration(R"({"gemm": [{"m": 2, "k": 2, "n": 2}]})", "none", {"", "", settings},
                             builtin_catalogue())
      .hardware;
}

// An NPU that is in the same state before each stream.
class ReusedNpu : Listener {
 public:
  ReusedNpu(bool moves_data, std::vector<std::string> settings)
      : rig_(small_hardware(std::move(settings)), moves_data, /*binds_reset=*/false),
        statistics_(rig_.probe(), rig_.hardware()) {
    rig_.probe().attach(statistics_);
    rig_.probe().attach(*this);
    rig_.spawn([this] {
      for (;;) {
        sc_core::wait(wanted_);
        launch();
      }
    });
  }

  void clean() {
    static const Bytes cleaning = encode(assemble(kCleaning, "cleaning"));
    static const Bytes memory = initial_memory();
    rig_.poke(NpuRig::kParameters, memory);
    expect(simulate(cleaning) == VP_NPU_OK && rig_.tokens == NpuRig::Tokens{kCleanToken},
           "the NPU works after any stream");
  }

  std::optional<std::string> run(const Bytes& stream) {
    HazardMonitor monitor;
    if (rig_.hardware().moves_data) rig_.probe().attach(monitor);
    touched_bytes_ = 0;
    std::optional<std::string> fault;
    if (simulate(stream) == VP_NPU_FAULTED) {
      fault = rig_.fault_detail();
      expect(rig_.device.fault_code != 0 && !fault->empty(), "a fault has a code and a cause");
    }
    is_light_ = !statistics_.phases().empty() && touched_bytes_ <= kMostComputedBytes;
    rig_.probe().detach(monitor);
    clean();
    return fault;
  }

  // Whether the last stream started, and touched few bytes.
  bool is_light() const { return is_light_; }

 private:
  vp_npu_status simulate(const Bytes& stream) {
    statistics_.clear();
    rig_.tokens.clear();
    stream_ = &stream;
    status_.reset();
    wanted_.notify(sc_core::SC_ZERO_TIME);
    sc_core::sc_start();
    expect(status_.has_value(), "every launch ends");
    return *status_;
  }

  void launch() {
    vp_npu_program program{};
    if (vp_npu_load(&rig_.device, stream_->data(), stream_->size(), 0, "main", &program) !=
        VP_NPU_OK) {
      rig_.poke(0, *stream_);  // as a host without the driver's checks would
    }
    vp_npu_set_watchdog(&rig_.device, kWatchdogUs);
    vp_npu_launch(&rig_.device, &program, NpuRig::kParameters);
    const auto take_token = [](void* user, std::uint32_t token) {
      NpuRig& rig = *static_cast<NpuRig*>(user);
      rig.tokens.push_back(token);
      if (rig.tokens.size() == kMostTokens) vp_npu_reset(&rig.device);
    };
    status_ = vp_npu_wait(&rig_.device, take_token, &rig_);
  }

  void command_started(const Execution& execution, const SequencerState& /*state*/) override {
    try {
      find_footprint(*execution.command, footprint_);
    } catch (const DeviceFault&) {
      return;  // the engine refuses it too
    }
    for (const Access& access : footprint_) touched_bytes_ += access.region.shape.bytes();
  }

  NpuRig rig_;
  Statistics statistics_;
  sc_core::sc_event wanted_;
  const Bytes* stream_ = nullptr;
  std::optional<vp_npu_status> status_;
  Footprint footprint_;
  double touched_bytes_ = 0;
  bool is_light_ = false;
};

struct ReusedNpus {
  ReusedNpus() {
    sc_core::sc_start();
    for (ReusedNpu* npu : {&timing, &on_tiles, &on_lt, &on_at}) npu->clean();
  }

  ReusedNpu timing{/*moves_data=*/false, {}};
  ReusedNpu on_tiles{/*moves_data=*/true, {"command_processor.queue_depth=2"}};
  ReusedNpu on_lt{/*moves_data=*/true,
                  {"transport=lt", "dram.model=fixed", "dram.dmi=true", "mac.model=adder_tree",
                   "sram.model=ideal"}};
  ReusedNpu on_at{
      /*moves_data=*/true,
      {"transport=at", "at.burst_bytes=1024", "mac.dataflow=os",
       "command_processor.operator_cycles=100", "command_processor.instruction_buffer_kb=1"}};
};

}  // namespace

std::optional<std::string> run_stream(const Bytes& stream) {
  static ReusedNpus& npus = *new ReusedNpus;  // they must outlive their threads
  std::optional<std::string> fault = npus.timing.run(stream);
  if (!npus.timing.is_light()) return fault;
  const std::array with_data{&npus.on_tiles, &npus.on_lt, &npus.on_at};
  return with_data[stream.size() % with_data.size()]->run(stream);
}

}  // namespace vp_npu::test::fuzz
