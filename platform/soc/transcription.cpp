#include "platform/soc/transcription.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/workload/special_tokens.hpp"
#include "firmware/parameter_block.h"
#include "models/numerics/number_formats.hpp"
#include "platform/soc/guided_decoding.hpp"

namespace vp_npu {
namespace {

// 80 dB below full scale, which leaves room for the dither of 16 bits.
constexpr float kSilence = 1e-4F;
constexpr std::int64_t kWriteBytes = 64 * kKiB;

class Transcription {
 public:
  explicit Transcription(Launcher& launcher)
      : launcher_(launcher),
        inference_(launcher.inference),
        speech_(*launcher.workload.speech),
        streams_(launcher.outcome.sequences),
        prompts_(streams_.size(), speech_prompt(launcher.workload)),
        knows_language_(streams_.size(), !speech_.detects_language()) {}

  void run() {
    for (std::size_t stream = 0; stream < streams_.size(); ++stream)
      launcher_.outcome.audio_seconds += static_cast<double>(length_of(stream)) / kSampleRate;
    for (std::int64_t window = 0; window < speech_.windows() && !launcher_.outcome.fault; ++window)
      run_window(window * speech_.window_samples());
  }

 private:
  // None in a timing run without files.
  const Samples* audio_of(std::size_t stream) const {
    const auto& audio = inference_.audio;
    return audio.empty() ? nullptr : audio[stream % audio.size()].get();
  }

  std::int64_t length_of(std::size_t stream) const {
    return audio_of(stream) != nullptr ? audio_of(stream)->size() : speech_.samples();
  }

  void run_window(std::int64_t first) {
    std::vector<TokenIds> prompts(streams_.size());
    for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
      if (first >= length_of(stream)) continue;
      listen(stream, first);
      prompts[stream] = prompts_[stream];
    }
    const bool speaks = !prompts[0].empty() && !streams_[0].windows.back().is_silent;
    const std::vector<SequenceOutcome> decoded =
        continue_prompts(launcher_, prompts, speaks ? inference_.on_token : nullptr);
    for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
      if (!prompts[stream].empty()) keep(decoded[stream], streams_[stream]);
    }
  }

  void listen(std::size_t stream, std::int64_t first) {
    const Samples samples = padded_window(audio_of(stream), first);
    const bool is_silent = inference_.write_weights &&
                           std::all_of(samples.begin(), samples.end(),
                                       [](float sample) { return std::abs(sample) < kSilence; });
    const std::int64_t sequence = stream * launcher_.workload.beam_size;
    if (launcher_.draft != nullptr) encode(*launcher_.draft, samples, sequence);
    encode(launcher_, samples, sequence);
    launcher_.outcome.encoded_positions += speech_.positions;
    if (!knows_language_[stream] && !is_silent) {
      prompts_[stream].at(std::min(kLanguageInPrompt, prompts_[stream].size() - 1)) =
          detect_language(sequence, prompts_[stream].front());
      knows_language_[stream] = true;
    }
    streams_[stream].windows.push_back({prompts_[stream], {}, false, is_silent});
  }

  // Zeros fill a short window, and its mirror image lies beyond each end.
  Samples padded_window(const Samples* audio, std::int64_t first) const {
    Samples padded(speech_.padded_samples());
    const std::int64_t last = speech_.window_samples() - 1;
    for (std::size_t at = 0; audio != nullptr && at < padded.size(); ++at) {
      const std::int64_t offset = std::abs(static_cast<std::int64_t>(at) - kFrameSamples / 2);
      const std::size_t source = first + last - std::abs(last - offset);
      if (source < audio->size()) padded[at] = (*audio)[source];
    }
    return padded;
  }

  static void encode(Launcher& launcher, const Samples& samples, std::int64_t sequence) {
    Bytes bytes(bytes_of(DataType::kFp32, samples.size()));
    encode_elements(DataType::kFp32, samples.data(), samples.size(), bytes.data());
    const auto length = static_cast<std::int64_t>(bytes.size());
    for (std::int64_t done = 0; done < length; done += kWriteBytes) {
      launcher.write(RegionId::kActivations, done, &bytes[done],
                     std::min(kWriteBytes, length - done));
    }
    vp_npu_request request = launcher.request(sequence);
    request.kv_cache = launcher.cross_cache_of(sequence);
    launcher.prepare(request);
    launcher.launch("encoder");
  }

  std::uint32_t detect_language(std::int64_t sequence, std::uint32_t start) {
    vp_npu_request request = launcher_.request(sequence);
    request.sampling = {};
    launcher_.prepare(request, {start});
    launcher_.set_parameter(VP_NPU_PARAM_DETECTS_LANGUAGE, 1);
    launcher_.launch("prefill");
    return launcher_.parameter(field_of(sequence, VP_NPU_SEQUENCE_NEXT_TOKEN));
  }

  // Whisper makes words up for silence, so those stay out of the transcript.
  static void keep(const SequenceOutcome& decoded, SequenceOutcome& stream) {
    WindowOutcome& window = stream.windows.back();
    window.tokens = decoded.tokens;
    window.met_stop_token = decoded.met_stop_token;
    stream.next_token = decoded.next_token;
    stream.met_stop_token = decoded.met_stop_token;
    if (window.is_silent) return;
    stream.tokens.insert(stream.tokens.end(), decoded.tokens.begin(), decoded.tokens.end());
  }

  Launcher& launcher_;
  const Inference& inference_;
  const Speech& speech_;
  std::vector<SequenceOutcome>& streams_;
  std::vector<TokenIds> prompts_;
  std::vector<bool> knows_language_;
};

}  // namespace

void transcribe(Launcher& launcher) {
  Transcription(launcher).run();
}

}  // namespace vp_npu
