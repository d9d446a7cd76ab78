// What a checkpoint takes from a workload, a tokenizer and compiled streams.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

bool notices(const Json& result, const std::string& part) {
  return contains(result["notices"].dump(), part);
}

TEST_CASE("a model does not take the workload's attention window") {
  const Workspace here;
  write_model(here);
  here.write("w.json", R"({"prefill": {"max_seq_len": 8,
                                       "attention": {"mode": "sliding_window", "window": 2}}})");
  const auto attention = [&](const std::string& rest) {
    return result_of(here,
                     "--model m --workload w.json" + rest)["workload"]["prefill"]["attention"];
  };
  CHECK(attention("")["mode"] == "full");
  CHECK(attention(" --set prefill.attention.mode=sliding_window"
                  " --set prefill.attention.window=3")["window"] == 3);
}

TEST_CASE("a model runs on seeded weights only through --set, and says so") {
  const Workspace here;
  write_model(here);
  CHECK(result_of(here, "--workload tiny --model m")["mode"] == "timing, exact");
  CHECK(result_of(here, "--workload tiny --model m/config.json --prompt abc")["mode"] ==
        "timing, exact");
  const Json seeded = result_of(here, "--model m --set model.weights_seed=3");
  CHECK(seeded["mode"] == "functional, exact");
  CHECK(notices(seeded, "replaces the checkpoint's weights"));
  CHECK_FALSE(notices(seeded, "timing only"));
}

TEST_CASE("the scored window is cut to the text and to the model's context") {
  const Workspace here;
  write_model(here);
  const auto score = [&](int tokens) {
    here.write("text", std::string(tokens, 'b'));
    return result_of(here, "--model m --workload llama --score text");
  };
  const Json brief = score(7);
  CHECK(brief["workload"]["prefill"]["prompt_tokens"] == 7);
  CHECK_FALSE(notices(brief, "is cut"));
  const Json longer = score(30);
  CHECK(longer["output"]["scored_tokens"] == 19 + 9);
  CHECK(notices(longer, "is cut to the model's context"));
}

TEST_CASE("another model's tokenizer gets a notice") {
  const Workspace here;
  write_model(here);
  write_alphabet(here, "t.json", 26);
  here.shell(R"(sed s/d\":3/x\":3/ m/tokenizer.json >other.json)");
  const auto with = [&](const std::string& arguments) {
    return result_of(here, "--prompt abc --tokenizer " + arguments);
  };
  CHECK(notices(with("t.json --workload tiny"), "26 tokens, and the model's vocabulary 256"));
  CHECK(notices(with("other.json --model m"), "token 3 unlike the model's own"));
  CHECK_FALSE(notices(with("t.json --workload tiny --set model.vocab_size=27"), "--tokenizer"));
  CHECK_FALSE(notices(with("m/tokenizer.json --model m"), "--tokenizer"));
}

TEST_CASE("exec needs its own prompt, within the compiled lengths") {
  const Workspace here;
  write_model(here);
  CHECK(notices(result_of(here, "compile --model m --prompt abc --set decode.max_new_tokens=2"),
                "only the length"));
  const Json timing = result_of(here, "exec out/m");
  CHECK(timing["mode"] == "timing, exact");
  CHECK(notices(timing, "timing only"));
  CHECK(contains(here.shell("vp_npu exec out/m --prompt abcd").err,
                 "shorten the prompt, or compile again with a larger prefill.max_seq_len"));
  CHECK(contains(here.shell("vp_npu exec out/m --prompt ab --set decode.max_new_tokens=4").err,
                 "to 3, or compile again with a larger memory.context_len"));
}

}  // namespace
}  // namespace vp_npu::test
