#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "platform/runtime/tokenizer/definition.hpp"

namespace vp_npu::tokenizing {

using IdSet = std::unordered_set<std::uint32_t>;

// Byte-pair encoding of one word, in n log n time. The definition must outlive it.
class Bpe {
 public:
  explicit Bpe(const Definition& definition);

  // Appends the word's tokens. No merge makes one of the `barred` tokens.
  void encode(std::string_view word, const IdSet& barred, std::vector<std::uint32_t>& ids) const;

 private:
  struct Partner {
    std::uint32_t right;
    std::uint32_t rank;
  };

  void index_merges();
  std::uint32_t rank_of(std::uint32_t left, std::uint32_t right) const;  // or kNoToken
  std::vector<std::uint32_t> characters_of(std::string_view word) const;

  const Definition& definition_;
  // Token t's merges are partners_[first_partner_[t]] up to first_partner_[t + 1], by right token.
  std::vector<std::uint32_t> first_partner_;
  std::vector<Partner> partners_;
  std::array<std::uint32_t, 256> byte_tokens_{};  // kNoToken without byte fallback
  std::uint32_t unknown_ = kNoToken;
  bool fuse_unknown_ = false;
  bool prefer_whole_words_ = false;
};

}  // namespace vp_npu::tokenizing
