#include "platform/soc/firmware.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/artefacts/driver_view.hpp"
#include "firmware/parameter_block.h"
#include "models/numerics/number_formats.hpp"
#include "platform/soc/drivers.hpp"
#include "platform/soc/fast/fast_run.hpp"
#include "platform/soc/guided_run.hpp"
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
        outcome_(outcome),
        drivers_(soc),
        model_(driver_model(inference.context, inference.workload, kDramBase,
                            inference.stop_tokens)) {}

  void run(Statistics& statistics) {
    load_weights();
    if (inference_.context.cache.in_sram) drivers_.check_streams(inference_.context);
    drivers_.load_streams(inference_.context, kDramBase);
    if (const auto layers = inference_.workload.gpu_layers)
      vp_npu_set_gpu_layers(&drivers_.npu(), *layers);
    outcome_.host_times.resize(phases_.size());
    outcome_.sequences.resize(inference_.workload.batch);
    if (inference_.is_sampled)
      return run_fast({inference_, soc_, memory_, outcome_, drivers_}, statistics, soc_.hardware());
    if (inference_.workload.is_guided())
      return run_guided({inference_, soc_, memory_, outcome_, drivers_});

    start_ = host_.now();
    host_busy_ = host_.busy_time();
    for (const TokenIds& window : inference_.scored_windows) score(window);
    if (inference_.scored_windows.empty())
      inference_.workload.has_tokens ? generate() : run_one_pass();
    for (std::size_t index = 0; index < outcome_.sequences.size(); ++index) {
      SequenceOutcome& sequence = outcome_.sequences[index];
      sequence.next_token = memory_.sequence_field(VP_NPU_SEQUENCE_NEXT_TOKEN, index);
      sequence.met_stop_token = memory_.sequence_field(VP_NPU_SEQUENCE_DONE, index) != 0;
    }
  }

 private:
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
    // A fresh DRAM has zeros.
    if (inference_.context.reads_unwritten_cache()) declare_loaded(RegionId::kKvCache);
  }

  void declare_loaded(RegionId region) {
    soc_.npu().probe().emit(&Listener::memory_loaded, memory_.address_of(region),
                            inference_.context.dram[region].bytes);
  }

  vp_npu_job job_of(const std::uint32_t* prompt, std::size_t tokens) const {
    return {prompt, static_cast<std::uint32_t>(tokens),
            static_cast<std::uint32_t>(inference_.workload.max_new_tokens),
            driver_sampling(inference_.workload.sampling)};
  }

  // As the weights, they are there before the clock starts.
  void load_inputs() {
    auto tensor = inference_.inputs.begin();
    for (const EndTensor& end : inference_.context.ends) {
      if (!end.is_input) continue;
      if (tensor != inference_.inputs.end()) {
        Bytes bytes(end.bytes());
        encode_elements(end.type, tensor++->values.data(), end.rows * end.cols, bytes.data());
        memory_.write(RegionId::kActivations, end.offset, bytes);
      }
      soc_.npu().probe().emit(&Listener::memory_loaded,
                              memory_.address_of(RegionId::kActivations) + end.offset, end.bytes());
    }
  }

  void read_outputs() {
    for (const EndTensor& end : inference_.context.ends) {
      if (end.is_input) continue;
      std::vector<float> values(end.rows * end.cols);
      decode_elements(end.type,
                      memory_.read(RegionId::kActivations, end.offset, end.bytes()).data(),
                      values.size(), values.data());
      outcome_.outputs.push_back({end.rows, end.cols, std::move(values)});
    }
  }

  // There is no prompt to check or to write.
  void run_one_pass() {
    load_inputs();
    vp_npu_request request = driver_request(inference_.context, inference_.workload, kDramBase, {});
    vp_npu_device& npu = drivers_.npu();
    Drivers::require(vp_npu_prepare(&npu, model_.parameters, &request, nullptr),
                     "write the parameters");
    Drivers::require(vp_npu_launch(&npu, &model_.prefill, model_.parameters), "launch");
    end_run(vp_npu_wait(&npu, nullptr, nullptr));
    outcome_.encoded_positions = phases_.front().pass_tokens;
    if (inference_.write_weights && !outcome_.fault) read_outputs();
  }

  void generate() {
    std::vector<vp_npu_job> jobs;
    for (std::size_t index = 0; index < outcome_.sequences.size(); ++index)
      jobs.push_back(
          job_of(inference_.prompt_of(index).data(), inference_.prompt_of(index).size()));
    run_jobs(jobs);
  }

  // The logits of one chunk are all that DRAM holds, so each chunk is a launch.
  void score(const TokenIds& window) {
    const std::size_t chunk = phases_.front().pass_tokens;
    std::vector<float> logits(inference_.workload.model.vocab_size);
    for (std::size_t first = 0; first < window.size() && !outcome_.fault; first += chunk) {
      const std::size_t tokens = std::min(chunk, window.size() - first);
      std::vector<vp_npu_job> jobs{job_of(&window[first], tokens)};
      jobs.front().position = first;
      run_jobs(jobs);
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

  void run_jobs(std::vector<vp_npu_job>& jobs) {
    for (const vp_npu_job& job : jobs) outcome_.prefilled_tokens += job.prompt_tokens;
    const vp_npu_events events{
        this, [](void* self, std::uint32_t job) { static_cast<Firmware*>(self)->end_prefill(job); },
        [](void* self, std::uint32_t job, std::uint32_t token) {
          static_cast<Firmware*>(self)->collect(job, token);
        }};
    phase_ = 0;
    end_run(jobs.size() == 1
                ? vp_npu_infer(&drivers_.npu(), &model_, jobs.data(), &events)
                : vp_npu_run_batch(&drivers_.npu(), &model_, jobs.data(), jobs.size(), &events));
  }

  void charge_host() {
    outcome_.host_times[phase_] += host_.busy_time() - host_busy_;
    host_busy_ = host_.busy_time();
  }

  void end_prefill(std::uint32_t job) {
    charge_host();
    outcome_.time_to_first_token = host_.now() - start_;
    if (job + 1 == outcome_.sequences.size()) phase_ = phases_.size() - 1;
  }

  void end_run(vp_npu_status status) {
    charge_host();
    outcome_.total_time = host_.now() - start_;
    if (!Drivers::is_fault(status)) return Drivers::require(status, "run the request");
    outcome_.fault = drivers_.explain(status, phases_[phase_].name);
  }

  void collect(std::uint32_t sequence, std::uint32_t token) {
    outcome_.tokens.push_back(token);
    outcome_.sequences[sequence].tokens.push_back(token);
    if (sequence == 0 && inference_.on_token) inference_.on_token(token);
  }

  const Inference& inference_;
  const std::vector<CompiledPhase>& phases_;
  Soc& soc_;
  Host& host_;
  const ContextMemory& memory_;
  InferenceOutcome& outcome_;
  Drivers drivers_;
  vp_npu_model model_;
  std::size_t phase_ = 0;
  Picoseconds host_busy_ = 0;  // that has been charged to a phase
  Picoseconds start_ = 0;
};

}  // namespace

void run_firmware(const Inference& inference, Soc& soc, const ContextMemory& memory,
                  Statistics& statistics, InferenceOutcome& outcome) {
  Firmware(inference, soc, memory, outcome).run(statistics);
}

}  // namespace vp_npu
