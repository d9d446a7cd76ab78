// A seeded Whisper whose window lasts 0.42 s, and audio for it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "tests/system/reference_transformer.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test {

constexpr int kWindowSamples = 21 * 320;

// The vocabulary of 60 ends with these, and all but the first are never chosen.
enum SmallWhisperToken : std::uint8_t {
  kEndOfText = 53,
  kStart,
  kEnglish,
  kGerman,
  kTranslate,
  kTranscribe,
  kNoTimestamps
};

class SmallWhisper : public Workspace {
 public:
  // As --set, on an fp32 model that writes 4 tokens. It is in w.json.
  explicit SmallWhisper(std::vector<std::string> settings = {});

  Workload workload() const;
  std::string arguments() const;
  // With --check, which must find nothing.
  nlohmann::json run(const std::string& more) const;

  // Samples of 32 bits; those of the channels take turns.
  void write_wav(const std::string& name, const Values& samples, int rate = 16000,
                 int channels = 1) const;

 private:
  std::vector<std::string> settings_;
};

// Two tones in noise that swells and fades.
Values sound(std::size_t count, unsigned seed = 1);

}  // namespace vp_npu::test
