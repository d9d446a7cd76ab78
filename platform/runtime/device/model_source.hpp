// From a Device's ModelConfig to a compiled context. Bad input is an InputError.
#pragma once

#include <optional>

#include "compiler/artefacts/ready_context.hpp"
#include "include/vp_npu/device.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "platform/runtime/tokenizer/tokenizer.hpp"

namespace vp_npu {

struct OpenedModel {
  ModelConfig config;
  std::optional<Checkpoint> checkpoint;  // none for artefacts, which cannot be compiled again
  ReadyContext ready;
  std::optional<Tokenizer> tokenizer;
  TokenIds stop_tokens;
  std::optional<std::uint32_t> gpu_layers;  // none leaves them as the device has them

  const Workload& workload() const { return ready.configuration.workload; }
};

OpenedModel open_model(const ModelConfig& config, const DescribedHardware& described, bool has_gpu);

// The same model and weights, with streams for a KV cache in SRAM if it fits, or as configured.
OpenedModel recompile(OpenedModel model, const DescribedHardware& described, bool prefers_sram);

}  // namespace vp_npu
