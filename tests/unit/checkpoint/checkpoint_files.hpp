// Small checkpoints, written byte by byte from the formats' specifications.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "compiler/checkpoint/checkpoint.hpp"

namespace vp_npu::test::checkpoints {

using Json = nlohmann::json;
using Floats = std::vector<float>;
// Every tensor is fp32, and counts 0, 1, 2, ... in the order in which it is stored.
using Shapes = std::map<std::string, std::vector<std::int64_t>>;

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

template <class Number>
std::string raw(Number value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// One layer, 8 wide, with 2 query heads and 1 key head of 4, 6 in the FFN and 5 tokens.
Json llama_config();
Shapes llama_shapes();
Json llama_metadata();
Shapes llama_gguf_shapes();

// `patch` is merged into the header.
std::string safetensors(const Shapes& shapes, const Json& patch = Json::object());
// Whole numbers become uint32, and others fp32.
std::string gguf(const Json& metadata, const Shapes& shapes);

Json patched(Json json, const Json& patch);

Floats row_of(const Checkpoint& checkpoint, const std::string& name, std::int64_t row,
              std::int64_t cols);
Floats counting(float first, int count, float step = 1);
// Null for a key that is not set.
Json value_of(const Checkpoint& checkpoint, const std::string& key);
// Empty if the checkpoint opens.
std::string refusal(const std::filesystem::path& path);

}  // namespace vp_npu::test::checkpoints
