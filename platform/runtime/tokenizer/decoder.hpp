#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/runtime/tokenizer/decode_state.hpp"
#include "platform/runtime/tokenizer/normalizer.hpp"
#include "platform/runtime/tokenizer/pre_tokenizer.hpp"

namespace vp_npu::tokenizing {

// Spellings to valid UTF-8, a token at a time. Bytes that form no character become U+FFFD.
class Decoder {
 public:
  explicit Decoder(const Field& field);

  std::string push(std::string_view spelling, DecodeState& state) const;
  std::string finish(DecodeState& state) const;

  // What a token stands for in the middle of a text.
  std::string bytes_of(std::string_view spelling) const { return bytes_of(spelling, false); }

 private:
  enum class Bytes { kNone, kByteLevel, kFallback };

  void read_strip(const Field& stage);
  std::string bytes_of(std::string_view spelling, bool first) const;
  std::string take_characters(DecodeState& state, bool at_end) const;

  bool separate_with_spaces_;
  std::vector<Rewrite> replacements_;
  std::optional<Metaspace> metaspace_;
  Bytes bytes_ = Bytes::kNone;
  std::string strip_character_;
  std::size_t strip_count_ = 0;
};

}  // namespace vp_npu::tokenizing
