// What --audio makes of odd and bad files, and what goes with it.
#include <cmath>
#include <nlohmann/json.hpp>

#include "platform/runtime/audio/recording.hpp"
#include "tests/support/catch.hpp"
#include "tests/system/small_whisper.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

TEST_CASE("audio at any rate and with any channels becomes their mean at 16 kHz") {
  const int rate = GENERATE(8000, 16000, 22050, 48000);
  const auto tone = [](double hertz, double seconds) {
    return std::sin(2 * std::acos(-1.0) * hertz * seconds) / 2;
  };
  Values frames;
  for (int at = 0; at < rate; ++at) {
    const double seconds = static_cast<double>(at) / rate;
    // What 16 kHz cannot hold must vanish, not fold down.
    frames.insert(frames.end(), {tone(440, seconds), rate > 20000 ? tone(9500, seconds) : 0});
  }
  const SmallWhisper here;
  here.write_wav("a.wav", frames, rate, 2);
  std::vector<std::string> notices;
  const Samples samples = read_recording(here.path() / "a.wav", notices);
  CHECK(notices.empty());
  REQUIRE(samples.size() == 16000);
  double worst = 0;
  for (int at = 1000; at < 15000; ++at)
    worst = std::max(worst, std::abs(samples[at] - tone(440, at / 16000.0) / 2));
  CHECK(worst < 1e-4);
}

TEST_CASE("silence gives no transcript, and a truncated file gives what it has") {
  const SmallWhisper here;
  here.write_wav("silent.wav", Values(3000));
  const Json silent = here.run("--audio silent.wav");
  CHECK(silent["output"]["token_ids"].empty());
  CHECK(silent["output"]["language"].is_null());
  CHECK(contains(silent["notices"].dump(), "silent in 1 of 1 windows"));

  here.write_wav("whole.wav", sound(6000));
  here.write_wav("half.wav", sound(3000));
  here.write("cut.wav", here.read("whole.wav").substr(0, here.read("half.wav").size()));
  const Json cut = here.run("--audio cut.wav --top-k 1");
  CHECK(contains(cut["notices"].dump(), "cut.wav ends before its header says"));
  CHECK(cut["output"] == here.run("--audio half.wav --top-k 1")["output"]);

  here.write_wav("one.wav", {0.5}, 8000);
  CHECK(here.run("--audio one.wav")["output"]["token_ids"].size() == 4);
}

TEST_CASE("bad audio, and what does not go with audio, is refused by its cause") {
  const SmallWhisper here;
  here.write_wav("a.wav", sound(100));
  here.write("empty.wav", "");
  here.write("header.wav", here.read("a.wav").substr(0, 20));
  here.write_wav("none.wav", {});
  here.write_wav("nan.wav", {0, NAN});
  const auto refused = [&](const std::string& arguments, const std::string& cause) {
    const Finished run = here.shell("vp_npu " + arguments);
    CAPTURE(arguments, run.err);
    CHECK(run.status == 2);
    CHECK(contains(run.err, cause));
  };
  const std::string whisper = here.arguments() + " ";
  refused(whisper + "--audio missing.wav", "no such file");
  refused(whisper + "--audio .", "this is a folder");
  refused(whisper + "--audio empty.wav", "the file is empty");
  refused(whisper + "--audio header.wav", "cannot be read as audio");
  refused(whisper + "--audio w.json", "cannot be read as audio");
  refused(whisper + "--audio none.wav", "holds no samples");
  refused(whisper + "--audio nan.wav", "sample 1 is nan");
  refused(whisper + "--audio a.wav --audio a.wav --set decode.batch=1", "there are 2 recordings");
  refused(whisper + "--audio a.wav --prompt-ids 1", "does not go with --prompt-ids");
  refused(whisper + "--prompt-ids 1,2,3,4", "a whisper model reads no text");
  refused(whisper + "--set audio.language=xx", "the model has no token for this");
  refused(whisper + "--set model.multilingual=false --set audio.task=translate",
          "only transcribes");
  refused(whisper + "--set memory.kv_cache_layout=smart_mask", "not supported yet for whisper");
  refused("--workload tiny --audio a.wav", "--audio: a llama model takes no audio");
  refused("--workload tiny --set model.mel_bins=80", "a llama model takes no audio");
}

}  // namespace
}  // namespace vp_npu::test
