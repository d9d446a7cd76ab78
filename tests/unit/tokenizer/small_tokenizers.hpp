// Tokenizers small enough to work through on paper.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

#include "platform/runtime/tokenizer/tokenizer.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu::test {

// Ids 9 to 12 are the bytes of U+1F600, and U+0120 is a space.
inline nlohmann::json small_byte_level() {
  return nlohmann::json::parse(R"({
    "added_tokens": [{"id": 14, "content": "<|im_start|>", "special": true},
                     {"id": 15, "content": "<|im_end|>", "special": true}],
    "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false},
    "decoder": {"type": "ByteLevel"},
    "model": {"type": "BPE", "merges": ["b c", "a b", "a a", "\u0120 a"],
              "vocab": {"a": 0, "b": 1, "c": 2, "\u0120": 3, "bc": 4, "ab": 5, "aa": 6,
                        "\u0120a": 7, "abc": 8, "\u00F0": 9, "\u0141": 10, "\u013A": 11,
                        "\u0122": 12, "\u010A": 13}}})");
}

// Ids 7 and 8 are the bytes of U+00E9, and U+2581 is a space.
inline nlohmann::json small_sentencepiece() {
  return nlohmann::json::parse(R"({
    "added_tokens": [{"id": 1, "content": "<s>", "special": true},
                     {"id": 2, "content": "</s>", "special": true}],
    "normalizer": {"type": "Sequence", "normalizers": [
      {"type": "Prepend", "prepend": "\u2581"},
      {"type": "Replace", "pattern": {"String": " "}, "content": "\u2581"}]},
    "post_processor": {"type": "TemplateProcessing", "special_tokens": {"<s>": {"ids": [1]}},
                       "single": [{"SpecialToken": {"id": "<s>"}}, {"Sequence": {"id": "A"}}]},
    "decoder": {"type": "Sequence", "decoders": [
      {"type": "Replace", "pattern": {"String": "\u2581"}, "content": " "},
      {"type": "ByteFallback"}, {"type": "Fuse"},
      {"type": "Strip", "content": " ", "start": 1, "stop": 0}]},
    "model": {"type": "BPE", "unk_token": "<unk>", "fuse_unk": true, "byte_fallback": true,
              "merges": [["\u2581", "a"], ["<", "s"], ["<s", ">"]],
              "vocab": {"<unk>": 0, "<s>": 1, "</s>": 2, "\u2581": 3, "a": 4, "b": 5, "\u2581a": 6,
                        "<0xC3>": 7, "<0xA9>": 8, "<": 9, "s": 10, ">": 11, "<s": 12}}})");
}

// Loads `bytes` as a folder's tokenizer.json, with `config` as its tokenizer_config.json.
inline Tokenizer load_tokenizer_file(const std::string& bytes, const std::string& config = "{}") {
  struct Folder {
    std::string path = std::filesystem::temp_directory_path() / "vp_npu_test_XXXXXX";
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  } folder;
  if (mkdtemp(folder.path.data()) == nullptr) FAIL("cannot create " << folder.path);
  std::ofstream(folder.path + "/tokenizer.json", std::ios::binary) << bytes;
  std::ofstream(folder.path + "/tokenizer_config.json", std::ios::binary) << config;
  return Tokenizer(folder.path);
}

inline Tokenizer load_tokenizer(const nlohmann::json& description) {
  return load_tokenizer_file(description.dump());
}

}  // namespace vp_npu::test
