// A tokenizer as data. Both file formats are read into this, and the stages are built from it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "platform/runtime/tokenizer/field.hpp"
#include "platform/runtime/tokenizer/vocabulary.hpp"

namespace vp_npu::tokenizing {

struct Merge {
  std::uint32_t left;
  std::uint32_t right;
  std::uint32_t merged;
};

struct Definition {
  std::string source;
  Vocabulary vocabulary;
  std::vector<Merge> merges;  // the first is applied first
  // A tokenizer.json without model.vocab and model.merges, and with model.chat: template, bos_token
  // and eos_token. The `tokenizers` library passes over unknown keys there, but not at the top.
  std::shared_ptr<const nlohmann::json> settings;

  Field root() const { return {*settings, source}; }

  // Both parts and their concatenation must be in the vocabulary.
  void add_merge(std::string_view left, std::string_view right);
  // The same from "left right".
  void add_merge(std::string_view both);
};

// Takes the chat template from the files beside `path`, unless it has its own.
Definition read_json_definition(const std::filesystem::path& path);
Definition read_gguf_definition(const std::filesystem::path& path);

std::string to_tokenizer_json(const Definition& definition);

}  // namespace vp_npu::tokenizing
