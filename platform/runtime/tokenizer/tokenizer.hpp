// Text to token ids and back, as a model's own tokenizer does it. Bad input is an InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/runtime/tokenizer/decode_state.hpp"

namespace vp_npu {

using TokenIds = std::vector<std::uint32_t>;

class Tokenizer {
 public:
  // `path` is a tokenizer.json, a folder that holds one, or a GGUF file.
  explicit Tokenizer(const std::filesystem::path& path);

  // Whether a model's folder or file comes with a tokenizer.
  static bool exists_in(const std::filesystem::path& path);

  std::int64_t size() const;  // one past the highest id
  TokenIds special_tokens() const;

  // With `add_special_tokens`, also what the model expects around a text, such as its BOS.
  TokenIds encode(const std::string& text, bool add_special_tokens = true) const;

  // One turn by the user, up to where the model answers. `family` is a model.architecture.
  TokenIds encode_chat(const std::string& text, const std::string& family) const;
  // A later turn. Unless the model's answer `has_ended` with a stop token, this ends it first.
  TokenIds encode_next_turn(const std::string& text, const std::string& family,
                            bool has_ended) const;
  // The tokens that end the model's turn in that format.
  TokenIds chat_stop_tokens(const std::string& family) const;

  // Valid UTF-8, without special tokens.
  std::string decode(const TokenIds& ids) const;
  // One token for people to read, special ones too.
  std::string spelling(std::uint32_t id) const;

  // A tokenizer.json from which the constructor makes an equal tokenizer, chat format included.
  std::string saved() const;

 private:
  friend class TextStream;
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

// Decodes tokens as they arrive, and never splits a UTF-8 character.
class TextStream {
 public:
  // The text continues `prompt`, so a first token's leading space is kept.
  TextStream(Tokenizer tokenizer, const TokenIds& prompt);

  std::string push(std::uint32_t id);
  std::string finish();  // what was held back

 private:
  Tokenizer tokenizer_;
  tokenizing::DecodeState state_;
};

}  // namespace vp_npu
