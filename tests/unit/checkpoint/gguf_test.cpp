#include <fstream>

#include "compiler/checkpoint/gguf_file.hpp"
#include "compiler/checkpoint/tensor_types.hpp"
#include "models/arch/units.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"

namespace vp_npu::test::checkpoints {
namespace {

std::string llama_with(const char* patch = "{}", const Shapes& more = {}) {
  Shapes shapes = more;
  shapes.merge(llama_gguf_shapes());
  return gguf(patched(llama_metadata(), Json::parse(patch)), shapes);
}

Floats decoded(const std::string& type_name, const std::string& block) {
  const TensorType* type = find_tensor_type(type_name);
  REQUIRE(type->block_bytes == static_cast<std::int64_t>(block.size()));
  Floats values(type->block_elements);
  type->decode(reinterpret_cast<const std::uint8_t*>(block.data()), values.size(), values.data());
  return values;
}

std::int64_t resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmRSS:") continue;
  std::int64_t size_kib = 0;
  status >> size_kib;
  return size_kib * kKiB;
}

TEST_CASE("GGUF metadata is read by kind", "[checkpoint]") {
  const Folder folder;
  const GgufFile file(folder.write("a.gguf", llama_with()));
  CHECK(file.integer("llama.block_count") == 1);
  CHECK(file.real("llama.block_count") == 1.0);
  CHECK(file.texts("tokenizer.ggml.tokens") == std::vector<std::string>{"a", "b", "c", "d", ""});
  CHECK(!file.text("absent"));
  CHECK(contains(message_of<InputError>([&] { file.integer("general.architecture"); }),
                 "general.architecture: expected an integer"));
}

TEST_CASE("A GGUF llama gives q and k in rotate-half order", "[checkpoint]") {
  const Folder folder;
  const Checkpoint model =
      open_checkpoint(folder.write("tiny.Q4.gguf", llama_with("{}", {{"blk.0.attn_q.bias", {8}},
                                                                     {"blk.0.attn_k.bias", {4}},
                                                                     {"blk.0.attn_v.bias", {4}}})));
  CHECK(model.name == "tiny.Q4");
  CHECK(model.notices.empty());
  CHECK(model.stop_tokens == std::vector<std::uint32_t>{2, 4});
  CHECK(value_of(model, "model.norm_eps") == 1e-5);
  CHECK(value_of(model, "model.tied_embeddings") == true);
  CHECK(value_of(model, "model.biases") == "qkv");
  const Floats stored_rows{0, 2, 1, 3, 4, 6, 5, 7};
  for (int row = 0; row < 8; ++row)
    CHECK(row_of(model, "q", row, 8) == counting(8 * stored_rows[row], 8));
  CHECK(row_of(model, "q_bias", 0, 8) == stored_rows);
  CHECK(row_of(model, "k", 1, 8) == counting(16, 8));
  CHECK(row_of(model, "v", 1, 8) == counting(8, 8));
}

TEST_CASE("Quantised blocks decode as on paper", "[checkpoint]") {
  const std::string half = raw<std::uint16_t>(0x3800);
  const std::string two = raw<std::uint16_t>(0x4000);
  CHECK(decoded("Q8_0", half + std::string(32, '\xFD')) == Floats(32, -1.5));
  const std::string nibbles(16, '\xF1');
  const Floats q4 = decoded("Q4_0", half + nibbles);
  CHECK(Floats{q4[15], q4[16]} == Floats{(1 - 8) / 2.0, (15 - 8) / 2.0});
  const Floats q5 = decoded("Q5_1", half + two + raw<std::uint32_t>(0x80000002) + nibbles);
  CHECK(Floats{q5[0], q5[1], q5[31]} == Floats{1 / 2.0 + 2, 17 / 2.0 + 2, 31 / 2.0 + 2});
  // The first four groups have scale 3 and offset 1; the others have 16 + 2 and 32 + 5.
  const std::string scales =
      std::string(4, '\x43') + std::string(4, '\x81') + std::string(4, '\x52');
  const Floats k4 = decoded("Q4_K", half + two + scales + std::string(128, '\xF1'));
  CHECK(Floats{k4[0], k4[32], k4[128]} == Floats{1.5 - 2, 1.5 * 15 - 2, 9 - 2 * 37});
  const Floats k6 = decoded(
      "Q6_K", std::string(128, '\xF1') + std::string(64, '\xE4') + std::string(16, '\xFE') + half);
  CHECK(Floats{k6[0], k6[32], k6[64], k6[255]} == Floats{32 - 1, 32 - 17, 32 - 47, 32 - 63});
}

TEST_CASE("Unsupported or inconsistent GGUF files are refused by name", "[checkpoint]") {
  const std::string whole = llama_with();
  const auto overwritten = [&](std::size_t at, const std::string& bytes) {
    return std::string(whole).replace(at, bytes.size(), bytes);
  };
  // After its name come the rank, two extents, the type and the offset.
  const std::size_t type_at = whole.find("token_embd.weight") + 17 + 4 + 16;
  const std::vector<std::pair<std::string, std::string>> cases{
      {llama_with(R"({"general.architecture": "mamba"})"), R"(architecture = "mamba")"},
      {llama_with(R"({"general.type": "adapter"})"), "no whole model"},
      {llama_with(R"({"general.alignment": 0})"), "not a power of two"},
      {llama_with(R"({"split.count": 3})"), "llama-gguf-split --merge"},
      {llama_with(R"({"llama.expert_count": 8})"), "llama.expert_used_count: the key is missing"},
      {llama_with(R"({"llama.expert_shared_count": 1})"), "a shared expert"},
      {llama_with(R"({"llama.rope.scaling.type": "yarn"})"), R"(type = "yarn")"},
      {llama_with(R"({"llama.attention.head_count_kv": [1]})"), "head_count_kv = [1]"},
      {llama_with(R"({"llama.block_count": null})"), "llama.block_count: the key is missing"},
      {llama_with(R"({"llama.block_count": 2})"), "blk.1.attn_norm.weight"},
      {llama_with("{}", {{"rope_freqs.weight", {2}}}), "expected 2 numbers above 0"},
      {llama_with("{}", {{"output.weight", {4, 8}}}), "needs [5, 8]"},
      {overwritten(4, raw<std::uint32_t>(1)), "version 1"},
      {overwritten(4, raw<std::uint32_t>(0x03000000)), "big-endian"},
      {overwritten(8, raw<std::uint64_t>(1000000000000)), "claims 1000000000000 tensors"},
      {overwritten(type_at, raw<std::uint32_t>(11)), "tensor type Q3_K is not supported"},
      {overwritten(type_at, raw<std::uint32_t>(8)), "not whole Q8_0 blocks"},
      {overwritten(type_at + 4, raw<std::uint64_t>(1 << 20)), "runs past the file's"},
      {"<!doctype html>", "web page"},
  };
  const Folder folder;
  for (const auto& [bytes, expected] : cases) {
    const std::string message = refusal(folder.write("a.gguf", bytes));
    INFO(message);
    CHECK((contains(message, "a.gguf: ") && contains(message, expected)));
  }
}

TEST_CASE("No cut or damaged byte in a GGUF file gets past its checks", "[checkpoint]") {
  const Folder folder;
  const std::string whole = llama_with();
  for (std::size_t size = 0; size < whole.size(); size += 3) {
    REQUIRE(!refusal(folder.write("a.gguf", whole.substr(0, size))).empty());
  }
  for (std::size_t at = 0; at < whole.find(raw(1.0F)); ++at) {
    for (const char byte : {'\x00', '\x09', '\xFF'}) {
      const auto path = folder.write("a.gguf", std::string(whole).replace(at, 1, 1, byte));
      REQUIRE_NOTHROW(
          message_of<InputError>([&] { row_of(open_checkpoint(path), "embedding", 4, 8); }));
    }
  }
}

TEST_CASE("Reading every row leaves little of a checkpoint resident", "[checkpoint]") {
  constexpr std::int64_t kRows = 1 << 21;  // 64 MiB
  std::string bytes = llama_with();
  bytes.replace(bytes.find("token_embd.weight") + 17 + 4 + 8, 8, raw(kRows));
  const Folder folder;
  const auto path = folder.write("a.gguf", bytes);
  std::filesystem::resize_file(path, bytes.size() + kRows * 8 * sizeof(float));
  const Checkpoint model = open_checkpoint(path);
  const std::int64_t before = resident_bytes();
  const std::string name = "embedding";
  Floats values(8);
  for (std::int64_t row = 0; row < kRows - 1; ++row)
    model.weights({name, 0, row, 8}, values.data());
  CHECK(resident_bytes() - before < 24 * kMiB);
}

}  // namespace
}  // namespace vp_npu::test::checkpoints
