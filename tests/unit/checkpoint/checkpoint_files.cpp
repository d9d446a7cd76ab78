#include "tests/unit/checkpoint/checkpoint_files.hpp"

#include <cstdlib>
#include <fstream>

#include "tests/support/catch.hpp"

namespace vp_npu::test::checkpoints {
namespace {

namespace fs = std::filesystem;

std::string counting_bytes(const std::vector<std::int64_t>& shape) {
  int count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  std::string bytes;
  for (const float value : counting(0, count)) bytes += raw(value);
  return bytes;
}

std::string gguf_text(const std::string& text) {
  return raw<std::uint64_t>(text.size()) + text;
}

std::string gguf_type(const Json& value) {
  if (value.is_array()) return raw<std::uint32_t>(9);
  if (value.is_string()) return raw<std::uint32_t>(8);
  if (value.is_boolean()) return raw<std::uint32_t>(7);
  return raw<std::uint32_t>(value.is_number_float() ? 6 : 4);
}

std::string gguf_value(const Json& value) {
  if (value.is_string()) return gguf_text(value.get<std::string>());
  if (value.is_boolean()) return raw(value.get<bool>());
  if (value.is_number_float()) return raw(value.get<float>());
  if (value.is_number()) return raw(value.get<std::uint32_t>());
  std::string bytes = gguf_type(value.at(0)) + raw<std::uint64_t>(value.size());
  for (const Json& element : value) bytes += gguf_value(element);
  return bytes;
}

void align(std::string& bytes) {
  bytes.resize((bytes.size() + 31) / 32 * 32);
}

}  // namespace

Folder::Folder() {
  std::string pattern = (fs::temp_directory_path() / "vp_npu_checkpoint_XXXXXX").string();
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Folder::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

Json llama_config() {
  return Json::parse(R"({"model_type": "llama", "num_hidden_layers": 1, "hidden_size": 8,
      "num_attention_heads": 2, "num_key_value_heads": 1, "intermediate_size": 6, "vocab_size": 5,
      "tie_word_embeddings": true})");
}

Shapes llama_shapes() {
  const std::string layer = "model.layers.0.";
  return {
      {"model.embed_tokens.weight", {5, 8}},       {"model.norm.weight", {8}},
      {layer + "input_layernorm.weight", {8}},     {layer + "self_attn.q_proj.weight", {8, 8}},
      {layer + "self_attn.k_proj.weight", {4, 8}}, {layer + "self_attn.v_proj.weight", {4, 8}},
      {layer + "self_attn.o_proj.weight", {8, 8}}, {layer + "post_attention_layernorm.weight", {8}},
      {layer + "mlp.gate_proj.weight", {6, 8}},    {layer + "mlp.up_proj.weight", {6, 8}},
      {layer + "mlp.down_proj.weight", {8, 6}}};
}

Json llama_metadata() {
  return Json::parse(R"({"general.architecture": "llama", "llama.block_count": 1,
      "llama.context_length": 16, "llama.embedding_length": 8, "llama.feed_forward_length": 6,
      "llama.attention.head_count": 2, "llama.attention.head_count_kv": 1,
      "llama.attention.layer_norm_rms_epsilon": 1e-5, "tokenizer.ggml.eos_token_id": 2,
      "tokenizer.ggml.eot_token_id": 4, "tokenizer.ggml.tokens": ["a", "b", "c", "d", ""]})");
}

Shapes llama_gguf_shapes() {
  return {{"token_embd.weight", {5, 8}},        {"output_norm.weight", {8}},
          {"blk.0.attn_norm.weight", {8}},      {"blk.0.attn_q.weight", {8, 8}},
          {"blk.0.attn_k.weight", {4, 8}},      {"blk.0.attn_v.weight", {4, 8}},
          {"blk.0.attn_output.weight", {8, 8}}, {"blk.0.ffn_norm.weight", {8}},
          {"blk.0.ffn_gate.weight", {6, 8}},    {"blk.0.ffn_up.weight", {6, 8}},
          {"blk.0.ffn_down.weight", {8, 6}}};
}

std::string safetensors(const Shapes& shapes, const Json& patch) {
  Json header{{"__metadata__", {{"format", "pt"}}}};
  std::string data;
  for (const auto& [name, shape] : shapes) {
    const std::size_t begin = data.size();
    data += counting_bytes(shape);
    header[name] = {{"dtype", "F32"}, {"shape", shape}, {"data_offsets", {begin, data.size()}}};
  }
  const std::string text = patched(header, patch).dump();
  return raw<std::uint64_t>(text.size()) + text + data;
}

std::string gguf(const Json& metadata, const Shapes& shapes) {
  std::string header = "GGUF" + raw<std::uint32_t>(3) + raw<std::uint64_t>(shapes.size()) +
                       raw<std::uint64_t>(metadata.size());
  for (const auto& item : metadata.items()) {
    header += gguf_text(item.key()) + gguf_type(item.value()) + gguf_value(item.value());
  }
  std::string data;
  for (const auto& [name, shape] : shapes) {
    align(data);
    header += gguf_text(name) + raw<std::uint32_t>(shape.size());
    for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) header += raw(*extent);
    header += raw<std::uint32_t>(0) + raw<std::uint64_t>(data.size());
    data += counting_bytes(shape);
  }
  align(header);
  return header + data;
}

Json patched(Json json, const Json& patch) {
  json.merge_patch(patch);
  return json;
}

Floats row_of(const Checkpoint& checkpoint, const std::string& name, std::int64_t row,
              std::int64_t cols) {
  Floats values(cols);
  checkpoint.weights({name, 0, row, cols}, values.data());
  return values;
}

Floats counting(float first, int count, float step) {
  Floats values(count);
  for (int index = 0; index < count; ++index) values[index] = first + index * step;
  return values;
}

Json value_of(const Checkpoint& checkpoint, const std::string& key) {
  for (const Setting& setting : checkpoint.settings) {
    if (setting.key != key) continue;
    return Json::parse(setting.value ? json_text(*setting.value) : setting.list);
  }
  return {};
}

std::string refusal(const fs::path& path) {
  return message_of<InputError>([&] { open_checkpoint(path); });
}

}  // namespace vp_npu::test::checkpoints
