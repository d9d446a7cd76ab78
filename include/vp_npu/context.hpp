// Compiled artefacts, and how they get into a platform's memory. Link vp_npu::compiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "include/vp_npu/driver.h"
#include "include/vp_npu/hardware.hpp"

namespace vp_npu {

// What is left out stays as it was compiled.
struct RequestOptions {
  std::vector<std::uint32_t> prompt;  // without one, the ids count 1, 2, 3 and so on
  std::optional<std::uint32_t> steps;
  std::vector<std::string> settings;  // as for `vp_npu exec`, such as "decode.sampling.seed=7"
};

// The arguments of vp_npu_load for one phase.
struct PhaseStream {
  std::string entry;
  std::vector<std::uint8_t> bytes;
  std::uint64_t address = 0;
};

// One inference, as the driver takes it.
class Request {
 public:
  // In the order in which they are launched.
  const std::vector<PhaseStream>& phases() const { return phases_; }

  // The arguments of vp_npu_infer. The job points into this request. Other jobs may go with the
  // model, also to vp_npu_run_batch.
  const vp_npu_model& model() const { return model_; }
  vp_npu_job job() const {
    vp_npu_job job{};
    job.prompt = prompt_.data();
    job.prompt_tokens = request_.prompt_tokens;
    job.n_predict = request_.steps;
    job.sampling = request_.sampling;
    return job;
  }

  // The arguments of vp_npu_prepare, for the first sequence. The driver's request points into this
  // one.
  std::uint64_t parameters() const { return parameters_; }
  vp_npu_request for_driver() const {
    vp_npu_request request = request_;
    request.stop_tokens = stop_tokens_.data();
    return request;
  }
  const std::vector<std::uint32_t>& prompt() const { return prompt_; }

 private:
  friend class CompiledContext;
  friend class Recorder;
  Request() = default;

  std::vector<PhaseStream> phases_;
  std::uint64_t parameters_ = 0;
  vp_npu_model model_{};
  vp_npu_request request_{};
  std::vector<std::uint32_t> prompt_, stop_tokens_;
  std::string planned_result_;
};

// Immutable, and cheap to copy. Bad input and damaged files are InputErrors. A `base` is an address
// as the NPU sees it, and a multiple of 4096.
class CompiledContext {
 public:
  using Writer =
      std::function<void(std::uint64_t address, const std::uint8_t* bytes, std::size_t length)>;

  // For the hardware that it was compiled for, which must have only built-in models.
  explicit CompiledContext(const std::filesystem::path& folder);
  // For that hardware. Unless it moves data, the weights are left out.
  CompiledContext(const std::filesystem::path& folder, const HardwareDescription& hardware);

  // From the base: weights, streams, KV cache and all else that an inference touches.
  std::uint64_t size_bytes() const;
  bool has_weights() const;
  std::filesystem::path tokenizer_file() const;  // empty if there is none
  // What it was compiled for, as a hardware file that names no transport and no plug-ins.
  std::string hardware_json() const;

  // Gives `write` all that needs an initial value, in pieces: mainly weights and streams.
  void load(std::uint64_t base, const Writer& write) const;

  Request request(std::uint64_t base, const RequestOptions& options = {}) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace vp_npu
