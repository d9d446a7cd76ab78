// Prompts, stop tokens and scores, as users see them.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/reference_transformer.hpp"
#include "tests/system/small_model.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;
using Ids = std::vector<std::uint32_t>;

// The shape of a trial, with a token for each letter.
const std::string kLetters =
    " --workload tiny --set model.vocab_size=26 --set model.weights_seed=7"
    " --set model.weight_precision=fp32 --set model.activation_precision=fp32 --tokenizer t.json ";

ReferenceTransformer letters_reference() {
  return {configuration_of({{"model.vocab_size=26"}}).workload, seeded_weights(7)};
}

TEST_CASE("a prompt's continuation is printed first, with each step's largest logits") {
  const Workspace here;
  write_alphabet(here, "t.json", 26);
  const Finished run = here.shell("vp_npu" + kLetters + "--prompt cab --top-k 2");
  const Json output = here.json("out/tiny/result.json")["output"];
  CHECK(output["prompt_ids"] == Json{2, 0, 1});

  ReferenceTransformer reference = letters_reference();
  Values logits;
  for (const int token : {2, 0, 1}) logits = reference.step(token);
  std::string text;
  while (text.size() < 8) {
    const auto best = std::max_element(logits.begin(), logits.end());
    const Json& top = output["top_logits"][text.size()];
    CHECK(top.size() == 2);
    CHECK(std::abs(top[0]["logit"].get<double>() - *best) < 1e-3);
    text += static_cast<char>('a' + (best - logits.begin()));
    logits = reference.step(best - logits.begin());
  }
  CHECK(output["text"] == text);
  CHECK(run.out.substr(0, 9) == text + "\n");
}

TEST_CASE("until_eos ends with the stop token, and a timing run never meets one") {
  const Workspace here;
  const Ids all = result_of(here, "--workload tiny")["output"]["token_ids"];
  const Ids expected(all.begin(), std::find(all.begin(), all.end(), all[2]) + 1);
  const std::string until = "--workload tiny --set decode.loop_mode=until_eos --check";
  const Json stopped = result_of(here, until + " --set decode.eos_token=" + std::to_string(all[2]));
  CHECK(stopped["output"]["token_ids"] == expected);
  CHECK(stopped["output"]["ended_by"] == "eos");
  CHECK(stopped["phases"]["decode"]["tokens"] == expected.size());
  CHECK(result_of(
            here,
            until + " --set decode.eos_token=0 --set model.weights_seed=null")["phases"]["decode"]
                                                                              ["tokens"] == 8);
}

TEST_CASE("perplexity is the plain transformer's, over windows and chunks") {
  const Workspace here;
  write_alphabet(here, "t.json", 26);
  const std::string text = "thequickbrownfoxjumpsoverthelazydog";
  here.write("text", text);
  const Json result = result_of(
      here, kLetters +
                "--score text --set prefill.prompt_tokens=14 --set prefill.chunk_tokens=5 --check");

  double surprise = 0;
  int scored = 0;
  for (std::size_t first = 0; first < text.size(); first += 14) {
    const std::string window = text.substr(first, 14);
    ReferenceTransformer reference = letters_reference();
    for (std::size_t at = 0; at + 1 < window.size(); ++at, ++scored) {
      const Values logits = reference.step(window[at] - 'a');
      double sum = 0;
      for (const double logit : logits) sum += std::exp(logit);
      surprise += std::log(sum) - logits[window[at + 1] - 'a'];
    }
  }
  CHECK(result["output"]["scored_tokens"] == scored);
  CHECK(std::abs(std::log(result["output"]["perplexity"].get<double>()) - surprise / scored) <
        1e-4);
  CHECK(result["phases"]["prefill"]["tokens"] == text.size());
}

TEST_CASE("a model needs no workload, and its config alone gives the same timing") {
  const Workspace here;
  write_model(here);
  const std::string prompt = " --prompt abc --set decode.loop_mode=fixed";
  const Json functional = result_of(here, "--model m" + prompt);
  CHECK(functional["mode"] == "functional, exact");
  CHECK(functional["workload"]["model"]["weight_precision"] == "fp16");
  CHECK(functional["workload"]["prefill"]["max_seq_len"] == 3);
  CHECK(functional["output"]["token_ids"].size() == 20 - 3);

  const Json timing = result_of(here, "--model m/config.json" + prompt);
  CHECK(timing["mode"] == "timing, exact");
  CHECK(timing["total_ms"] == functional["total_ms"]);

  const Json both = result_of(here, "--model m/config.json --workload llama")["workload"];
  CHECK(both["model"]["hidden_dim"] == 8);
  CHECK(both["memory"]["weight_compression"] == "int4_pack");
}

TEST_CASE("a compiled model runs on text without its checkpoint") {
  const Workspace here;
  write_model(here);
  const std::string how = " --set model.activation_precision=fp32 --set decode.max_new_tokens=4";
  const Json direct = result_of(here, "--model m --prompt cab" + how)["output"];
  REQUIRE(here.shell("vp_npu compile --model m --out built" + how + " && rm -r m").status == 0);
  CHECK(result_of(here, "exec built --prompt cab")["output"] == direct);
}

TEST_CASE("a prompt after an = may look like an option") {
  const Workspace here;
  write_alphabet(here, "t.json", 26);
  here.shell(R"(sed -i 's/"z"/"-"/' t.json)");
  CHECK(result_of(here, kLetters + "--prompt=---")["output"]["prompt_ids"] == Json{25, 25, 25});
  CHECK(result_of(here, kLetters + "--prompt=--help")["output"]["prompt_ids"].size() == 6);
}

TEST_CASE("piped text is the result's, and closed output is an error") {
  const Workspace here;
  write_alphabet(here, "t.json", 26);
  here.shell(R"sh(sed -i -E 's/"([d-z])":/"\1\\r":/g' t.json)sh");
  const std::string run = "vp_npu" + kLetters + "--prompt cab";
  const Finished closed = here.shell(run + " >&-");
  CHECK(closed.status == 2);
  CHECK(contains(closed.err, "cannot write to standard output"));
  CHECK_FALSE(here.has("out"));

  const std::string printed = here.shell(run).out;
  const std::string text = here.json("out/tiny/result.json")["output"]["text"];
  CHECK(contains(text, "\r"));
  CHECK(printed.substr(0, text.size()) == text);
}

TEST_CASE("text that cannot be run gets one clear error") {
  const Workspace here;
  write_model(here);
  here.write("empty", "");
  const auto [arguments, message] = GENERATE(table<std::string, std::string>(
      {{"--model m --prompt abcdeabcdeabcdeabcdea", "21 tokens is longer than the model's context"},
       {"--model m --prompt abc --set decode.max_new_tokens=18", "lower it to 17"},
       {"--model m --prompt abc --chat", "chat"},
       {"--model m --prompt abc --prompt-ids 1", "does not go with"},
       {"--model m --prompt ''", "the prompt is empty"},
       {"--model m --prompt=", "the prompt is empty"},
       {"--model m --prompt --json", "missing"},
       {"--model m --score empty", "too short"},
       {"--model m --prompt abc --dump layer=1", "no such layer"},
       {"--model m --prompt abc --set model.ffn_dim=7", "model.safetensors"},
       {"--model m/config.json --prompt abc --top-k 3", "a timing run computes no values"},
       {"--workload tiny --prompt abc", "no tokenizer"},
       {"compare --model m --prompt abc", "no reference"}}));
  const Finished run = here.shell("vp_npu " + arguments + " --log-level error");
  CAPTURE(arguments, run.err);
  CHECK(run.status == 2);
  CHECK(contains(run.err, message));
  CHECK_FALSE(here.has("out"));
}

}  // namespace
}  // namespace vp_npu::test
