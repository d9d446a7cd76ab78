// Files that are somebody else's, or left by an earlier run.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

TEST_CASE("compile leaves a model's own folder intact") {
  const Workspace here;
  write_model(here);
  const std::string tokenizer = here.read("m/tokenizer.json");
  result_of(here, "compile --model m --set decode.max_new_tokens=2 --out m");
  CHECK(here.read("m/tokenizer.json") == tokenizer);
  CHECK(result_of(here, "exec m --prompt cab")["output"].contains("text"));
}

TEST_CASE("somebody else's context.json or weights.bin is not replaced") {
  const Workspace here;
  const std::string name = GENERATE("context.json", "weights.bin");
  here.write(name, R"({"format": 1})");
  here.write("trace.vcd", "mine");
  const Finished run = here.shell("vp_npu compile --workload tiny --out .");
  CHECK(run.status == 2);
  CHECK(contains(run.err, name + ": this is not vp_npu's file"));
  result_of(here, "compile --workload tiny --out built");
  result_of(here, "exec built --trace none --out .");
  CHECK(here.read(name) == R"({"format": 1})");
  CHECK(here.read("trace.vcd") == "mine");
}

TEST_CASE("files of an earlier run are named as such") {
  const Workspace here;
  write_model(here);
  result_of(here, "compile --model m");
  result_of(here, "--model m --prompt abc --dump logits");
  CHECK(contains(here.shell("vp_npu --model m --prompt abc").err, "dump is from an earlier run"));
  CHECK(here.has("out/m/dump/step0.logits.npy"));
  CHECK(contains(here.shell("vp_npu exec out/m --prompt abc").err,
                 "vp_npu_tokenizer.json: it is left from an earlier `compile`"));
  CHECK(contains(here.shell("vp_npu exec out/m").out, "weights.bin is left from"));
}

TEST_CASE("a result never stands beside another run's traces or report") {
  const Workspace here;
  here.write("t.csv", "op,address,run_bytes,stride_bytes,rows\nR,0,64,64,1\n");
  result_of(here, "compile --workload tiny --out built");
  result_of(here, "exec built --out o");
  REQUIRE(here.has("o/trace.vcd"));
  const std::string later =
      GENERATE("dram --transfers t.csv", "scenario conversation --trace none");
  result_of(here, later + " --out o");
  CHECK(here.shell("LC_ALL=C ls -A o | xargs").out == "result.json result.previous.json\n");
}

}  // namespace
}  // namespace vp_npu::test
