#include "platform/soc/firmware.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

#include "firmware/parameter_block.h"
#include "models/numerics/number_formats.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu {
namespace {

// -log(softmax(logits)[token])
double surprise(const std::vector<float>& logits, std::uint32_t token) {
  const float largest = *std::max_element(logits.begin(), logits.end());
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - largest);
  return std::log(sum) + largest - logits[token];
}

class Firmware {
 public:
  Firmware(const Inference& inference, Soc& soc, const ContextMemory& memory,
           InferenceOutcome& outcome)
      : inference_(inference),
        phases_(inference.context.phases),
        soc_(soc),
        host_(soc.host()),
        memory_(memory),
        outcome_(outcome) {}

  void run() {
    const vp_npu_hooks hooks = host_.driver_hooks();
    require(vp_npu_open(&device_, &hooks), "open the device");
    load_weights();
    for (const CompiledPhase& phase : phases_) programs_.push_back(load(phase));
    outcome_.host_times.resize(phases_.size());
    outcome_.sequences.resize(inference_.workload.batch);

    start_ = host_.now();
    for (const TokenIds& window : inference_.scored_windows) score(window);
    if (inference_.scored_windows.empty()) generate();
    for (std::size_t index = 0; index < outcome_.sequences.size(); ++index) {
      SequenceOutcome& sequence = outcome_.sequences[index];
      sequence.next_token = memory_.sequence_field(VP_NPU_SEQUENCE_NEXT_TOKEN, index);
      sequence.met_stop_token = memory_.sequence_field(VP_NPU_SEQUENCE_DONE, index) != 0;
    }
  }

 private:
  static void require(vp_npu_status status, const char* action) {
    if (status != VP_NPU_OK)
      throw std::runtime_error(
          fmt::format("the driver could not {}: status {}", action, static_cast<int>(status)));
  }

  Address parameters() const { return memory_.address_of(RegionId::kParameters); }

  // A model is loaded long before it is asked anything, so this takes no simulated time.
  void load_weights() {
    if (inference_.write_weights) {
      Bytes piece;
      inference_.write_weights(
          [&](std::int64_t offset, const std::uint8_t* bytes, std::int64_t length) {
            piece.assign(bytes, bytes + length);
            memory_.write(RegionId::kWeights, offset, piece);
          });
    }
    declare_loaded(RegionId::kWeights);
    if (inference_.workload.is_gemm()) declare_loaded(RegionId::kActivations);  // its inputs
    // A fresh DRAM has zeros.
    if (inference_.context.reads_unwritten_cache()) declare_loaded(RegionId::kKvCache);
  }

  void declare_loaded(RegionId region) {
    soc_.npu().probe().emit(&Listener::memory_loaded, memory_.address_of(region),
                            inference_.context.dram[region].bytes);
  }

  vp_npu_program load(const CompiledPhase& phase) {
    vp_npu_program program{};
    const vp_npu_status status =
        vp_npu_load(&device_, phase.stream.data(), phase.stream.size(),
                    kDramBase + phase.stream_offset, phase.name.c_str(), &program);
    if (status == VP_NPU_WRONG_HARDWARE) {
      throw InputError({phase.file_name()},
                       "the stream needs more cores, SRAM, weight cache or DMA engines than "
                       "this hardware has",
                       "compile it for this hardware");
    }
    if (status == VP_NPU_NO_SUCH_ENTRY) {
      throw InputError({phase.file_name()}, "the stream has no entry point named " + phase.name,
                       "write it again with `vp_npu compile`");
    }
    require(status, "load a stream");
    return program;
  }

  // A batch is prefilled one sequence at a time, and decoded together.
  void generate() {
    for (std::size_t index = 0; index < outcome_.sequences.size() && !outcome_.fault; ++index) {
      const TokenIds& prompt = inference_.prompt_of(index);
      prepare(prompt.data(), prompt.size(), 0, index);
      launch(0);
    }
    if (phases_.size() > 1 && !outcome_.fault) launch(1);
  }

  // The logits of one chunk are all that DRAM holds, so each chunk is a launch.
  void score(const TokenIds& window) {
    const std::size_t chunk = phases_.front().pass_tokens;
    std::vector<float> logits(inference_.workload.model.vocab_size);
    for (std::size_t first = 0; first < window.size() && !outcome_.fault; first += chunk) {
      const std::size_t tokens = std::min(chunk, window.size() - first);
      prepare(&window[first], tokens, first);
      launch(0);
      for (std::size_t row = 0; row < tokens && first + row + 1 < window.size(); ++row) {
        read_logits(row, logits);
        outcome_.surprise += surprise(logits, window[first + row + 1]);
        ++outcome_.scored_tokens;
      }
    }
  }

  void read_logits(std::size_t row, std::vector<float>& logits) const {
    const std::optional<Quantisation>& affine = inference_.workload.precisions.logits;
    const DataType type = affine ? DataType::kUint16 : DataType::kFp32;
    const std::int64_t row_bytes = bytes_of(type, logits.size());
    decode_elements(type, memory_.read(RegionId::kActivations, row * row_bytes, row_bytes).data(),
                    logits.size(), logits.data());
    if (!affine) return;
    for (float& logit : logits)
      logit = static_cast<float>((logit + affine->offset) * affine->scale);
  }

  void prepare(const std::uint32_t* prompt, std::size_t tokens, std::size_t position,
               std::size_t sequence = 0) {
    vp_npu_request request = driver_request(inference_.context, inference_.workload, kDramBase,
                                            inference_.stop_tokens, sequence);
    request.position = position;
    request.prompt_tokens = tokens;
    require(vp_npu_prepare(&device_, parameters(), &request, prompt), "write the prompt");
    outcome_.prefilled_tokens += tokens;
  }

  void launch(std::size_t phase) {
    const Picoseconds busy_before = host_.busy_time();
    host_.prepare_launch();
    require(vp_npu_launch(&device_, &programs_[phase], parameters()), "launch");
    const auto on_token = [](void* self, std::uint32_t token) {
      static_cast<Firmware*>(self)->collect(token);
    };
    if (vp_npu_wait(&device_, on_token, this) == VP_NPU_FAULTED) {
      outcome_.fault =
          fmt::format("{}: the NPU faulted at offset {:#x}: {}", phases_[phase].file_name(),
                      device_.fault_offset, soc_.npu().last_fault()->detail);
    }
    outcome_.host_times[phase] += host_.busy_time() - busy_before;
    outcome_.total_time = host_.now() - start_;
    if (phase == 0) outcome_.time_to_first_token = outcome_.total_time;
  }

  void collect(std::uint32_t word) {
    const std::uint32_t sequence = word >> VP_NPU_TOKEN_BITS;
    const std::uint32_t token = word - (sequence << VP_NPU_TOKEN_BITS);
    outcome_.tokens.push_back(token);
    if (sequence < outcome_.sequences.size()) outcome_.sequences[sequence].tokens.push_back(token);
    if (sequence == 0 && inference_.on_token) inference_.on_token(token);
  }

  const Inference& inference_;
  const std::vector<CompiledPhase>& phases_;
  Soc& soc_;
  Host& host_;
  const ContextMemory& memory_;
  InferenceOutcome& outcome_;
  vp_npu_device device_{};
  std::vector<vp_npu_program> programs_;  // by phase
  Picoseconds start_ = 0;
};

}  // namespace

void run_firmware(const Inference& inference, Soc& soc, const ContextMemory& memory,
                  InferenceOutcome& outcome) {
  Firmware(inference, soc, memory, outcome).run();
}

}  // namespace vp_npu
