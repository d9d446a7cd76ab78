// Files that are somebody else's, left by an earlier run, or unfinished.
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

TEST_CASE("a signal or a closed pipe leaves no dumps behind") {
  const Workspace here;
  const std::string endless = " --workload tiny --set decode.max_new_tokens=50000 --dump all";
  const auto stop = [&](const std::string& command) {
    return here.shell("mkdir -p d; " + command + endless + " & until ls d/.vp_npu-*/*/step1.*" +
                      " || ! kill -0 $!; do sleep 0.01; done; kill -TERM $!; wait $!");
  };
  CHECK(stop("vp_npu --out d").status == 128 + 15);
  CHECK(here.shell("ls -A d").out.empty());

  CHECK(stop("TMPDIR=d vp_npu compare --against-set hardware.clock_mhz=700").status == 128 + 15);
  // The reference's process ends a moment after its parent.
  CHECK(here.shell("for try in $(seq 500); do rmdir d && break; sleep 0.01; done").status == 0);
  CHECK_FALSE(here.has("d"));

  write_alphabet(here, "t.json", 26);
  here.shell("vp_npu" + endless + " --set model.vocab_size=26 --tokenizer t.json | head -c 3");
  CHECK_FALSE(here.has("out"));
}

}  // namespace
}  // namespace vp_npu::test
