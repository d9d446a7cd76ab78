// A small fp32 model for a Device, and the tokens that the plain transformer expects of it.
#pragma once

#include "compiler/weights/weight_source.hpp"
#include "include/vp_npu/device.hpp"

namespace vp_npu::test {

using Ids = std::vector<std::uint32_t>;

constexpr std::uint32_t kDeviceLayers = 3;

// Each setting is a hardware key without its "hardware.".
HardwareDescription functional_hardware(const std::vector<std::string>& settings = {});
HardwareDescription timing_hardware(const std::vector<std::string>& settings = {});

ModelConfig small_config(const std::vector<std::string>& settings = {}, std::uint32_t n_ctx = 64);
Ids some_ids(std::size_t count);
Ids joined(const std::vector<Ids>& parts);
InferenceRequest request_of(const Ids& prompt, std::uint32_t n_predict,
                            const SamplingOptions& sampling = {});

// Greedy, for a model from small_config. `adapter` has the rows of one that is not the model's own.
Ids expected_tokens(const ModelConfig& config, const Ids& prompt, std::size_t count,
                    const WeightSource& adapter = {});

// Asks a loaded device, and holds the answer against all that `conversation` has had so far.
InferenceResult check_turn(Device& device, const ModelConfig& config, Ids& conversation,
                           std::size_t prompt_tokens, std::uint32_t n_predict = 4);

// Prompts and answers of several lengths.
void check_batch(Device& device, const ModelConfig& config, std::size_t requests);

}  // namespace vp_npu::test
