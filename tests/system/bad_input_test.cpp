// What the program does with bad input, and when it is stopped.
#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test {
namespace {

// One message that holds all of `parts`, exit status 2, and no output.
void check_refused(const Workspace& here, const std::string& command,
                   const std::vector<std::string>& parts) {
  const Finished run = here.shell(command + " --log-level error");
  CAPTURE(command, run.err);
  CHECK(run.status == 2);
  CHECK(std::count(run.err.begin(), run.err.end(), '\n') == 1);
  for (const std::string& part : parts) CHECK(contains(run.err, part));
  CHECK(run.out.empty());
  CHECK_FALSE(here.has("out"));
}

TEST_CASE("a bad workload gets one message with file, key, value and remedy") {
  const Workspace here;
  const auto refused = [&](const std::string& model, const std::string& rest,
                           std::vector<std::string> parts) {
    here.write("w.json", R"({"model": {"hidden_dim": 4096, "num_heads": 32, "ffn_dim": 11008)" +
                             model + R"(}, "prefill": {"max_seq_len": 64})" + rest + "}");
    parts.emplace_back("w.json: ");
    check_refused(here, "vp_npu --workload w.json", parts);
  };
  refused("", "", {"model.num_layers"});
  refused(R"(, "num_layers": "two")", "", {"model.num_layers = \"two\""});
  refused(R"(, "num_layer": 2)", "", {"model.num_layer = 2", "did you mean model.num_layers"});
  refused(R"(, "num_layers": 2, "num_kv_heads": 5)", "", {"model.num_kv_heads = 5"});
  refused(R"(, "num_layers": 320)", "", {"DRAM", "capacity_gb"});
  refused(R"(, "num_layers": 2)", R"(, "memory": {"sram_size_kb": 4})",
          {"memory.sram_size_kb = 4", "at least"});
  refused(R"(, "num_layers": 2)", R"(, "decode": {"beam_size": 4})",
          {"decode.beam_size = 4", "does not go with decode.max_new_tokens"});
}

TEST_CASE("the SRAM size that a refusal asks for is enough") {
  const Workspace here;
  const std::string compile = "vp_npu compile --workload llama --set memory.sram_size_kb=";
  const std::string message = here.shell(compile + "4").err;
  const int size_kb = std::stoi(message.substr(message.find("at least ") + 9));
  CHECK(here.shell(compile + std::to_string(size_kb)).status == 0);
}

TEST_CASE("bad usage gets one message") {
  const Workspace here;
  const std::string run = "vp_npu --workload tiny ";
  check_refused(here, "vp_npu", {"--workload"});
  check_refused(here, "vp_npu llama.json", {"use --workload"});
  check_refused(here, "vp_npu compil", {"did you mean compile"});
  check_refused(here, "vp_npu --worklod tiny", {"did you mean --workload"});
  check_refused(here, "vp_npu --workload lama.json", {"no such file", "llama"});
  check_refused(here, "vp_npu --workload", {"--workload"});
  check_refused(here, "vp_npu exec", {"DIR is missing"});
  check_refused(here, "vp_npu compile --workload tiny --check", {"does not take"});
  check_refused(here, "vp_npu sweep s.json", {"no such file"});
  check_refused(here, run + "--fast --check", {"does not go with"});
  check_refused(here, run + "--workload llama", {"twice"});
  check_refused(here, run + "--trace fst", {"fst", "vcd"});
  check_refused(here, run + "--trace-window layr=1", {"layr"});
  check_refused(here, run + "--unroll layer=2", {"use 0 to 1"});
  check_refused(here, run + "--prompt-ids 1,x", {"x", "not a token id"});
  check_refused(here, run + "--prompt-ids 1,256", {"256", "vocabulary"});
  here.write("plain", "");
  check_refused(here, run + "--out plain/x", {"plain/x", "cannot write"});
}

TEST_CASE("exec refuses damaged artefacts") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu compile --workload tiny --out built").status == 0);
  for (const std::string name :
       {"built/decode_cmd_stream.bin", "built/weights.bin", "built/context.json"}) {
    const std::string sound = here.read(name);
    std::string flipped = sound;
    flipped[sound.find_first_of("123456789", sound.size() / 4)] ^= 1;
    for (const std::string& damaged : {flipped, sound.substr(0, sound.size() / 2), std::string()}) {
      here.write(name, damaged);
      check_refused(here, "vp_npu exec built", {name});
    }
    here.write(name, sound);
  }
  check_refused(here, "vp_npu exec nowhere", {"nowhere", "context.json"});
  check_refused(here, "vp_npu disasm built/context.json", {"built/context.json"});
}

TEST_CASE("exec refuses what the streams were not compiled for") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu compile --workload tiny --out built").status == 0);
  check_refused(here, "vp_npu exec built --set model.ffn_dim=32",
                {"model.ffn_dim = 32", "compile"});
  check_refused(here, "vp_npu exec built --set decode.max_new_tokens=99", {"context_len"});
  check_refused(here, "vp_npu exec built --set hardware.sram.size_kb=16",
                {"prefill_cmd_stream.bin", "SRAM"});
}

}  // namespace
}  // namespace vp_npu::test
