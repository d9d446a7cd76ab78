#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "platform/runtime/tokenizer/added_tokens.hpp"
#include "platform/runtime/tokenizer/bpe.hpp"
#include "platform/runtime/tokenizer/normalizer.hpp"
#include "platform/runtime/tokenizer/pre_tokenizer.hpp"

namespace vp_npu::tokenizing {

// Valid UTF-8 to ids: added tokens, normaliser, pre-tokenizer, BPE. Its arguments must outlive it.
class Encoder {
 public:
  Encoder(const Definition& definition, const AddedTokens& added);

  // Nothing within `plain` becomes a special token.
  std::vector<std::uint32_t> encode(std::string_view text, TextSpan plain = {}) const;

  // The post-processor: adds what the model expects around a text.
  void surround(std::vector<std::uint32_t>& ids) const;

  const Normalizer& normalizer() const { return normalizer_; }

 private:
  void read_template(const Field& stage, const Definition& definition, const AddedTokens& added);
  void encode_between_tokens(std::string_view text, TextSpan span, TextSpan plain,
                             std::vector<std::uint32_t>& ids) const;

  Normalizer normalizer_;
  PreTokenizer pre_tokenizer_;
  Bpe bpe_;
  TokenFinder raw_tokens_;
  TokenFinder normalized_tokens_;
  IdSet special_;
  std::vector<std::uint32_t> before_;
  std::vector<std::uint32_t> after_;
};

}  // namespace vp_npu::tokenizing
