// What a speech model has beyond its decoder, and what it is asked to do.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vp_npu {

// Whisper's front end: frames of 25 ms, every 10 ms. Two frames make one position of the encoder.
constexpr std::int64_t kSampleRate = 16000;
constexpr std::int64_t kFrameSamples = 400;
constexpr std::int64_t kHopSamples = 160;
constexpr std::int64_t kFramesPerPosition = 2;

constexpr std::int64_t kMostMelBins = 1024;
constexpr std::int64_t kMostAudioPositions = 1 << 16;

constexpr const char* kDetectLanguage = "detect";

// The tokens that steer the decoder.
struct SpeechTokens {
  std::uint32_t start = 0;
  std::uint32_t end = 0;
  std::optional<std::uint32_t> no_timestamps;
  std::map<std::string, std::uint32_t> languages;  // by their codes, such as "en"
  std::map<std::string, std::uint32_t> tasks;
  std::vector<std::uint32_t> suppressed;
  std::vector<std::uint32_t> suppressed_first;  // these too, at the start of a transcript
  bool are_assumed = false;                     // no checkpoint named them
};

// The rows of the table that says which tokens may be chosen.
enum class TokenRule : std::uint8_t { kFirstToken, kLanguage, kLaterToken };

struct Speech {
  std::int64_t encoder_layers = 0;
  std::int64_t mel_bins = 0;
  std::int64_t positions = 0;  // of the encoder, in one window
  bool is_multilingual = true;
  double seconds = 0;  // of the longest stream
  std::string language;
  std::string task;
  SpeechTokens tokens;

  std::int64_t frames() const { return kFramesPerPosition * positions; }
  std::int64_t window_samples() const { return frames() * kHopSamples; }
  // Each frame is centred on its hop, so the first and the last reach beyond the window.
  std::int64_t padded_samples() const { return window_samples() + kFrameSamples; }
  std::int64_t samples() const;
  std::int64_t windows() const { return (samples() + window_samples() - 1) / window_samples(); }
  bool detects_language() const { return is_multilingual && language == kDetectLanguage; }
};

}  // namespace vp_npu
