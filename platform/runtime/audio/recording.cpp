#include "platform/runtime/audio/recording.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <memory>
#include <numeric>
#include <sndfile.h>
#include <soxr.h>
#include <sstream>

#include "compiler/workload/speech.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

constexpr const char* kUseAudio = "give a WAV, FLAC, Ogg or MP3 file; ffmpeg converts others";
constexpr std::int64_t kValuesAtOnce = 1 << 16;
constexpr float kLoudest = 1e6F;  // beyond this a power overflows sooner than it means anything

[[noreturn]] void refuse(const fs::path& path, const std::string& problem,
                         const std::string& remedy = kUseAudio) {
  throw InputError({path.string()}, problem, remedy);
}

SoundFile open_sound(const fs::path& path, SF_INFO& info) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) refuse(path, "there is no such file");
  if (fs::is_directory(path, ignored)) refuse(path, "this is a folder");
  if (fs::is_regular_file(path, ignored) && fs::is_empty(path, ignored))
    refuse(path, "the file is empty");
  SoundFile file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  if (!file) refuse(path, fmt::format("this cannot be read as audio ({})", sf_strerror(nullptr)));
  return file;
}

Samples read_mono(SNDFILE* file, const SF_INFO& info, const fs::path& path) {
  const std::int64_t frames_at_once = std::max<std::int64_t>(1, kValuesAtOnce / info.channels);
  std::vector<float> frames(frames_at_once * info.channels);
  Samples mono;
  for (sf_count_t count = 0; (count = sf_readf_float(file, frames.data(), frames_at_once)) > 0;) {
    for (auto frame = frames.begin(); count-- > 0; frame += info.channels) {
      const float mean = std::accumulate(frame, frame + info.channels, 0.0F) / info.channels;
      if (!std::isfinite(mean) || std::abs(mean) > kLoudest) {
        refuse(path, fmt::format("sample {} is {}, and full scale is 1", mono.size(), mean),
               "repair the file");
      }
      mono.push_back(mean);
    }
    if (static_cast<double>(mono.size()) > kLongestAudioSeconds * info.samplerate) {
      refuse(path, fmt::format("the audio lasts over {} hours", kLongestAudioSeconds / 3600),
             "cut it into parts");
    }
  }
  return mono;
}

// libsndfile shortens a chunk of samples to what the file holds, and says so only in its log.
bool lacks_samples(SNDFILE* file) {
  std::string log(1 << 14, '\0');
  log.resize(std::max(0, sf_command(file, SFC_GET_LOG_INFO, log.data(), log.size())));
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const auto says = [&](const char* words) { return line.find(words) != std::string::npos; };
    if ((says("data") || says("SSND")) && says("should be")) return true;
  }
  return false;
}

Samples resampled(const Samples& samples, int rate, const fs::path& path) {
  Samples result((samples.size() * kSampleRate + rate - 1) / rate);
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  if (const soxr_error_t error =
          soxr_oneshot(rate, kSampleRate, 1, samples.data(), samples.size(), nullptr, result.data(),
                       result.size(), nullptr, nullptr, &quality, nullptr)) {
    refuse(path, fmt::format("its {} Hz cannot be resampled ({})", rate, error),
           "convert it to 16000 Hz");
  }
  return result;
}

}  // namespace

Samples read_recording(const fs::path& path, std::vector<std::string>& notices) {
  SF_INFO info{};
  const SoundFile file = open_sound(path, info);
  Samples samples = read_mono(file.get(), info, path);
  if (samples.empty()) refuse(path, "the file holds no samples", "give a longer recording");
  // Other formats may only estimate their length.
  const bool is_short_flac = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC &&
                             info.frames != SF_COUNT_MAX &&
                             static_cast<sf_count_t>(samples.size()) < info.frames;
  if (is_short_flac || sf_error(file.get()) != 0 || lacks_samples(file.get())) {
    notices.push_back(fmt::format("{} ends before its header says; its {:.2f} s are used",
                                  path.string(),
                                  static_cast<double>(samples.size()) / info.samplerate));
  }
  if (info.samplerate == kSampleRate) return samples;
  return resampled(samples, info.samplerate, path);
}

Samples rising_tone(std::int64_t count) {
  // The phase grows with the square of time, so that the pitch ends at a quarter of the rate.
  constexpr double kQuarterOfPi = 0.7853981633974483;
  Samples samples(count);
  for (std::int64_t at = 0; at < count; ++at)
    samples[at] = static_cast<float>(std::sin(kQuarterOfPi * at * at / count) / 2);
  return samples;
}

}  // namespace vp_npu
