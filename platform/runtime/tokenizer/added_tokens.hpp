// Tokens that are found by their spelling, before the text around them is split into words.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "platform/runtime/tokenizer/definition.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {

struct AddedToken {
  std::uint32_t id;
  std::string content;
  bool special;
  bool single_word;
  bool lstrip;
  bool rstrip;
  bool normalized;  // looked for after normalisation, in its normalised spelling
};

using AddedTokens = std::map<std::uint32_t, AddedToken>;

AddedTokens read_added_tokens(const Definition& definition);

// Finds tokens from left to right, the longest where several begin.
class TokenFinder {
 public:
  struct Piece {
    TextSpan span;
    std::uint32_t id;  // kNoToken for the text between tokens
  };

  // `token` must outlive the finder.
  void add(std::string spelling, const AddedToken& token);

  // A special token that ends within `plain` is left as text.
  std::vector<Piece> split(std::string_view text, TextSpan plain) const;

 private:
  using Spellings = std::map<std::string, const AddedToken*, std::less<>>;

  const Spellings::value_type* longest_prefix_of(std::string_view text) const;

  Spellings spellings_;
  std::bitset<256> first_bytes_;
};

}  // namespace vp_npu::tokenizing
