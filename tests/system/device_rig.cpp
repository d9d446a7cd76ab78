#include "tests/system/device_rig.hpp"

#include <algorithm>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/system/reference_transformer.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {

HardwareDescription functional_hardware(const std::vector<std::string>& settings) {
  return HardwareDescription::load("mobile", {settings, true});
}

HardwareDescription timing_hardware(const std::vector<std::string>& settings) {
  return HardwareDescription::load("mobile", {settings, false});
}

ModelConfig small_config(const std::vector<std::string>& settings, std::uint32_t n_ctx) {
  ModelConfig config{
      "tiny",
      n_ctx,
      {"model.num_layers=" + std::to_string(kDeviceLayers), "model.vocab_size=200",
       "model.weights_seed=7", "model.weight_precision=fp32", "model.activation_precision=fp32"}};
  config.settings.insert(config.settings.end(), settings.begin(), settings.end());
  return config;
}

Ids some_ids(std::size_t count) {
  std::mt19937 random(count);
  Ids ids(count);
  for (std::uint32_t& id : ids) id = random() % 200;
  return ids;
}

Ids joined(const std::vector<Ids>& parts) {
  Ids all;
  for (const Ids& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

InferenceRequest request_of(const Ids& prompt, std::uint32_t n_predict,
                            const SamplingOptions& sampling) {
  return {"", n_predict, sampling, prompt};
}

Ids expected_tokens(const ModelConfig& config, const Ids& prompt, std::size_t count,
                    const WeightSource& adapter) {
  Trial trial;
  std::copy_if(config.settings.begin(), config.settings.end(), std::back_inserter(trial.settings),
               [](const std::string& setting) { return setting.rfind("model.", 0) == 0; });
  const Workload workload = configuration_of(trial).workload;
  const WeightSource own = seeded_weights(workload.weights_seed.value());
  ReferenceTransformer reference(workload, [&](const WeightRow& which, float* values) {
    (adapter && contains(which.name, "_lora_") ? adapter : own)(which, values);
  });
  Values logits;
  for (const std::uint32_t token : prompt) logits = reference.step(token);
  Ids tokens;
  while (tokens.size() < count) {
    tokens.push_back(std::max_element(logits.begin(), logits.end()) - logits.begin());
    logits = reference.step(tokens.back());
  }
  return tokens;
}

InferenceResult check_turn(Device& device, const ModelConfig& config, Ids& conversation,
                           std::size_t prompt_tokens, std::uint32_t n_predict) {
  const Ids prompt = some_ids(prompt_tokens);
  InferenceResult result = device.infer(request_of(prompt, n_predict));
  CAPTURE(config.settings, conversation.size(), prompt_tokens);
  CHECK(result.token_ids == expected_tokens(config, joined({conversation, prompt}), n_predict));
  conversation = joined({conversation, prompt, result.token_ids});
  return result;
}

void check_batch(Device& device, const ModelConfig& config, std::size_t requests) {
  const auto prompt_of = [](std::size_t index) { return some_ids(1 + index * 17 % 40); };
  const auto length_of = [](std::size_t index) { return (3 + index * 2) % 7; };
  device.clear_batch();
  for (std::size_t index = 0; index < requests; ++index)
    CHECK(device.add_batch_request(request_of(prompt_of(index), length_of(index))) == index);
  CHECK(device.get_batch_queue_size() == requests);
  device.process_batch();
  CHECK(device.get_batch_queue_size() == 0);
  CHECK(device.get_batch_results().size() == requests);
  for (std::size_t index = 0; index < device.get_batch_results().size(); ++index) {
    CAPTURE(config.settings, index);
    CHECK(device.get_batch_results()[index].token_ids ==
          expected_tokens(config, prompt_of(index), length_of(index)));
  }
}

}  // namespace vp_npu::test
