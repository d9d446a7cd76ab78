// Several prompts on one command line.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

const std::string kTiny = " --workload tiny --set model.activation_precision=fp32 --trace none ";
const std::string kTinyWithLetters = kTiny + "--set model.vocab_size=26 --tokenizer t.json ";

TEST_CASE("each prompt of a batch gets the output that it gets alone") {
  const Workspace here;
  write_alphabet(here, "t.json", 26);
  const Finished run = here.shell("vp_npu" + kTinyWithLetters +
                                  "--check --prompt cab --prompt zebrafish --prompt q");
  REQUIRE(run.status == 0);
  const Json result = here.json("out/tiny/result.json");
  CHECK(result["workload"]["decode"]["batch"] == 3);
  CHECK(result["workload"]["prefill"]["prompt_tokens"] == 9);
  CHECK(result["phases"]["prefill"]["tokens"] == 3 + 9 + 1);
  const Json& decode = result["phases"]["decode"];
  CHECK(decode["tokens"] == 3 * 8);
  CHECK(decode["token_ms"].size() == 8);
  CHECK(decode["tokens_per_s"].get<double>() ==
        Approx(3 * decode["sequence_tokens_per_s"].get<double>()));
  CHECK(contains(run.out, "for each of 3 sequences"));

  Json expected = Json::array();
  for (const char* prompt : {"cab", "zebrafish", "q"}) {
    expected.push_back(result_of(here, kTinyWithLetters + "--prompt " + prompt)["output"]);
    CHECK(contains(run.out, expected.back()["text"].dump()));
  }
  Json first = expected[0];
  first["sequences"] = expected;
  CHECK(result["output"] == first);
}

TEST_CASE("a sequence that meets its stop token leaves the others running") {
  const Workspace here;
  const std::string both = kTiny + "--top-k 1 --prompt-ids 5,6 --prompt-ids 200";
  const Json free = result_of(here, both)["output"];
  const Json result =
      result_of(here, both + " --set decode.loop_mode=until_eos --set decode.eos_token=" +
                          free["token_ids"][0].dump());
  CHECK(result["output"]["ended_by"] == "eos");
  CHECK(result["output"]["top_logits"].size() == 2);
  CHECK(result["output"]["sequences"][1] == free["sequences"][1]);
  CHECK(result["phases"]["decode"]["tokens"] == 1 + 8);
  CHECK(result["phases"]["decode"]["token_ms"].size() == 8);
}

TEST_CASE("a batch takes its prompts in turn, and no more than it holds") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu compile --workload tiny --set decode.batch=3 --out b").status == 0);
  const std::string two = " --prompt-ids 1,2 --prompt-ids 3";
  const Json result = result_of(here, "exec b" + two);
  CHECK(result["output"]["sequences"][2] == result["output"]["sequences"][0]);
  CHECK(contains(result["notices"].dump(), "the 2 in turn"));

  write_alphabet(here, "t.json", 26);
  here.write("text", "abcabc");
  const auto refused = [&](const std::string& arguments, const char* part) {
    const Finished run = here.shell("vp_npu " + arguments);
    CAPTURE(arguments, run.err);
    CHECK(run.status == 2);
    CHECK(contains(run.err, part));
  };
  refused("exec b" + two + two, "compile again with decode.batch=4");
  refused(kTiny + "--set decode.batch=1" + two, "there are 2 prompts");
  refused(kTinyWithLetters + "--set decode.batch=2 --score text", "--score takes no batch");
  const std::string compare = "compare --workload tiny --against-set hardware.cores=2";
  refused(compare + two, "takes no batch");
  refused(compare + " --set decode.batch=2", "takes no batch");
}

}  // namespace
}  // namespace vp_npu::test
