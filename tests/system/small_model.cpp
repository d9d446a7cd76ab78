#include "tests/system/small_model.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"

namespace vp_npu::test {

void write_alphabet(const Workspace& here, const std::string& name, int letters) {
  nlohmann::json vocabulary;
  for (int id = 0; id < letters; ++id) vocabulary[std::string(1, static_cast<char>('a' + id))] = id;
  here.write(
      name,
      nlohmann::json{
          {"model", {{"type", "BPE"}, {"vocab", vocabulary}, {"merges", nlohmann::json::array()}}},
          {"decoder", {{"type", "Fuse"}}}}
          .dump());
}

void write_model(const Workspace& here) {
  here.shell("mkdir m");
  here.write(
      "m/config.json",
      checkpoints::patched(checkpoints::llama_config(), {{"max_position_embeddings", 20}}).dump());
  here.write("m/model.safetensors", checkpoints::safetensors(checkpoints::llama_shapes()));
  write_alphabet(here, "m/tokenizer.json", 5);
}

nlohmann::json result_of(const Workspace& here, const std::string& arguments) {
  const Finished run = here.shell("vp_npu " + arguments + " --json");
  CAPTURE(arguments, run.err);
  REQUIRE(run.status == 0);
  return nlohmann::json::parse(run.out);
}

}  // namespace vp_npu::test
