#include "tests/system/small_whisper.hpp"

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "compiler/workload/configuration.hpp"
#include "models/npu/builtin_models.hpp"
#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

constexpr const char* kWhisperWorkload = R"({
  "model": {"architecture": "whisper", "num_layers": 2, "encoder_layers": 3, "hidden_dim": 48,
            "num_heads": 3, "ffn_dim": 80, "vocab_size": 60, "mel_bins": 20, "audio_positions": 21,
            "weight_precision": "fp32", "activation_precision": "fp32", "weights_seed": 5},
  "decode": {"max_new_tokens": 4}})";

std::string little_endian(std::uint32_t value, int bytes) {
  std::string text;
  for (int byte = 0; byte < bytes; ++byte) text += static_cast<char>(value >> 8 * byte);
  return text;
}

}  // namespace

SmallWhisper::SmallWhisper(std::vector<std::string> settings) : settings_(std::move(settings)) {
  write("w.json", kWhisperWorkload);
}

Workload SmallWhisper::workload() const {
  return parse_configuration(kWhisperWorkload, "w", {{}, {}, settings_},
                             builtin_models().catalogue())
      .workload;
}

std::string SmallWhisper::arguments() const {
  std::string text = "--workload w.json";
  for (const std::string& setting : settings_) text += " --set '" + setting + "'";
  return text;
}

nlohmann::json SmallWhisper::run(const std::string& more) const {
  return result_of(*this, arguments() + " --check --trace none " + more);
}

void SmallWhisper::write_wav(const std::string& name, const Values& samples, int rate,
                             int channels) const {
  std::string data;
  for (const double sample : samples) {
    const auto value = static_cast<float>(sample);
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    data += little_endian(bits, 4);
  }
  constexpr int kFloatFormat = 3;
  const std::string format = little_endian(kFloatFormat, 2) + little_endian(channels, 2) +
                             little_endian(rate, 4) + little_endian(4 * rate * channels, 4) +
                             little_endian(4 * channels, 2) + little_endian(32, 2);
  const auto chunk = [](const char* tag, const std::string& body) {
    return tag + little_endian(body.size(), 4) + body;
  };
  write(name, chunk("RIFF", "WAVE" + chunk("fmt ", format) + chunk("data", data)));
}

Values sound(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  Values samples;
  for (std::size_t at = 0; at < count; ++at) {
    const double noise = static_cast<double>(random()) / std::mt19937::max() - 0.5;
    samples.push_back(static_cast<float>(0.3 * std::sin(0.11 * seed * at) +
                                         0.1 * std::sin(1.3 * at) +
                                         0.2 * noise * std::sin(at / 700.0)));
  }
  return samples;
}

}  // namespace vp_npu::test
