// Faults planted in a decode stream, which `vp_npu compare` must find where they first show.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

const std::string kPromptedModel = " --workload tiny --prompt-ids 5,200,17,9,44,120 ";

// Runs the streams with `edit`, a sed script, applied to the decode stream's assembly.
Finished compare_with_fault(const Workspace& here, const std::string& edit) {
  const Finished faulty = here.shell(
      "vp_npu compile" + kPromptedModel +
      "--set compiler.fusion=false --out built && vp_npu disasm built/decode_cmd_stream.bin >a.s" +
      " && sed -E '" + edit + "' a.s >b.s && ! cmp -s a.s b.s" +
      " && vp_npu asm b.s --out built/decode_cmd_stream.bin" +
      " && vp_npu exec built --prompt-ids 5,200,17,9,44,120 --dump all --out faulty");
  CAPTURE(faulty.err);
  REQUIRE(faulty.status == 0);
  return here.shell("vp_npu compare" + kPromptedModel + "--against faulty/dump");
}

TEST_CASE("compare finds a wrong stride between the cache's heads") {
  const Workspace here;
  const Finished run = compare_with_fault(
      here, R"(/"v_cache_write"$/,/"attention"$/ s/to.plane_pitch=[0-9]+/&-32/; s/-32/+-32/)");
  CHECK(run.status == 1);
  CHECK(contains(run.out, "step 1, layer 0, v_cache"));
}

TEST_CASE("compare finds a mask that hides the newest token") {
  const Workspace here;
  const Finished run = compare_with_fault(here, "/SOFTMAX_STEP/ s/band.diagonal=/&-1+/");
  CHECK(run.status == 1);
  CHECK(contains(run.out, "step 1, layer 0, mask"));
}

TEST_CASE("compare finds keys that are turned for the wrong position") {
  const Workspace here;
  const Finished run = compare_with_fault(
      here, R"(/^.in .*"k_cache_write"$/,/"v_cache_write"$/ s/(LOAD.*from.address=)/\164+/)");
  CHECK(run.status == 1);
  CHECK(contains(run.out, "step 1, layer 0, k_cache"));
}

TEST_CASE("compare finds a runtime that counts positions from the wrong place") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu" + kPromptedModel + "--dump all --out theirs").status == 0);
  here.write("theirs/dump/step2.position.npy", here.read("theirs/dump/step1.position.npy"));
  const Finished run = here.shell("vp_npu compare" + kPromptedModel + "--against theirs");
  CHECK(run.status == 1);
  CHECK(contains(run.out, "step 2, position"));
}

TEST_CASE("two configurations run on the same tokens") {
  const Workspace here;
  const std::string compare = "vp_npu compare" + kPromptedModel;
  // Chunks, tiles and buffers all differ, and so do the tokens that each would choose.
  CHECK(here.shell(compare + "--set model.activation_precision=fp32 --tolerance 1e-4" +
                   " --against-set hardware.sram.size_kb=16 --against-set prefill.chunk_tokens=4" +
                   " --against-set decode.sampling.temperature=3")
            .status == 0);
  CHECK(here.shell(compare + "--against-set model.kv_cache_dtype=int8").status == 0);

  const Finished strict =
      here.shell(compare + "--against-set model.kv_cache_dtype=int8 --tolerance 1e-3");
  CHECK(strict.status == 1);
  CHECK(contains(strict.out, "step 0, layer 0, k_cache"));
  const Finished windowed =
      here.shell(compare + "--against-set prefill.attention.mode=sliding_window" +
                 " --against-set prefill.attention.window=8");
  CHECK(contains(windowed.out, "step 3, layer 0, mask"));
  CHECK_FALSE(here.has("out"));
}

TEST_CASE("each --against option drops the --set keys of the part that it replaces") {
  const Workspace here;
  write_model(here);
  const auto settings = [&](const std::string& against) {
    const Finished run = here.shell(
        "vp_npu compare --model m --prompt abc --json --set model.weight_precision=int4"
        " --set decode.max_new_tokens=2 --set hardware.clock_mhz=700 " +
        against);
    CAPTURE(against, run.err);
    const nlohmann::json result = nlohmann::json::parse(run.out);
    CHECK(result["steps"].back() <= 2);
    return result["settings"];
  };
  here.write("w.json", R"({"model": {"weight_precision": "fp16"}, "prefill": {"max_seq_len": 3}})");
  for (const char* against : {"--against-model m", "--against w.json"}) {
    const nlohmann::json changed = settings(against);
    CHECK(changed.at("model.weight_precision")["reference"] == "fp16");
    CHECK_FALSE(changed.contains("hardware.clock_mhz"));
  }
  CHECK(settings("--against-hardware mobile").dump() ==
        R"({"hardware.clock_mhz":{"ours":700.0,"reference":1000.0}})");
  CHECK(settings("--against-hardware mobile --against-set hardware.clock_mhz=700").empty());
  CHECK(settings("--against-set model.kv_cache_dtype=int8").size() == 1);
}

TEST_CASE("compare says what it compared, and names --against-set in its errors") {
  const Workspace here;
  const std::string compare = "vp_npu compare --workload tiny --against-set ";
  const Finished same = here.shell(compare + "model.weight_precision=int8");
  CHECK(contains(same.err, "warning: the run and the reference have the same configuration"));
  CHECK(contains(same.err, "the prompt is assumed to count"));
  CHECK(contains(here.shell(compare + "hardware.mac.rows=32").out,
                 "settings  hardware.mac.rows: ours 64, reference 32"));
  for (const char* typo : {"model.wieght_precision=int8", "hardware.mac.row=8", "int8"})
    CHECK(contains(here.shell(compare + typo).err, "--against-set: "));
}

TEST_CASE("the reference runs past the end of text") {
  const Workspace here;
  const std::string first = result_of(here, kPromptedModel)["output"]["token_ids"][0].dump();
  const Finished run =
      here.shell("vp_npu compare" + kPromptedModel + "--against-set hardware.clock_mhz=700" +
                 " --set decode.loop_mode=until_eos --set decode.eos_token=" + first);
  CHECK(contains(run.out, "steps     0 to 8\n"));
}

TEST_CASE("tokens and positions alone are no comparison, unless they were asked for") {
  const Workspace here;
  result_of(here, kPromptedModel + "--dump token,position,logits --out theirs");
  here.shell("cd theirs/dump && for file in *logits*; do mv $file my_$file; done");
  const std::string compare = "vp_npu compare" + kPromptedModel + "--against theirs";
  const Finished run = here.shell(compare);
  CHECK(run.status == 2);
  CHECK(contains(run.err, "only tokens and positions"));
  CHECK(here.shell(compare + " --dump token,position").status == 0);
}

TEST_CASE("a dump holds what was asked for, and replaces the one before") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu --workload tiny --dump logits").status == 0);
  here.write("out/tiny/dump/notes.txt", "mine");
  REQUIRE(here.shell("vp_npu --workload tiny --dump step=1,layer=0,k_cache").status == 0);
  CHECK(here.shell("LC_ALL=C ls -A out/tiny/dump | xargs").out ==
        "dump.json notes.txt step1.layer0.k_cache.npy\n");
  CHECK(contains(here.read("out/tiny/dump/step1.layer0.k_cache.npy"), "(17, 32)"));
}

}  // namespace
}  // namespace vp_npu::test
