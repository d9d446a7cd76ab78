#include "platform/runtime/tokenizer/encoder.hpp"

#include <algorithm>

namespace vp_npu::tokenizing {

Encoder::Encoder(const Definition& definition, const AddedTokens& added)
    : normalizer_(definition.root()["normalizer"]),
      pre_tokenizer_(definition.root()["pre_tokenizer"]),
      bpe_(definition) {
  for (const auto& [id, token] : added) {
    if (token.special) special_.insert(id);
    if (token.normalized) {
      normalized_tokens_.add(normalizer_.apply(token.content), token);
    } else {
      raw_tokens_.add(token.content, token);
    }
  }
  for (const Field& stage : definition.root()["post_processor"].stages("processors")) {
    const std::string type = stage["type"].text();
    if (type == "TemplateProcessing") {
      read_template(stage, definition, added);
    } else if (type != "ByteLevel") {  // which changes offsets only
      stage["type"].unsupported({"TemplateProcessing", "ByteLevel"});
    }
  }
}

void Encoder::read_template(const Field& stage, const Definition& definition,
                            const AddedTokens& added) {
  std::vector<std::uint32_t> before;
  int texts = 0;
  for (const Field& piece : stage["single"].items()) {
    if (piece["Sequence"].present()) {
      ++texts;
      continue;
    }
    const Field ids = stage["special_tokens"][piece["SpecialToken"]["id"].text()]["ids"];
    if (!ids.present()) piece["SpecialToken"]["id"].refuse("is not among the special_tokens");
    for (const Field& item : ids.items()) {
      const std::uint32_t id = item.id();
      if (added.count(id) == 0 && definition.vocabulary.spelling(id).empty()) {
        item.refuse("is not in the vocabulary");
      }
      (texts == 0 ? before : after_).push_back(id);
    }
  }
  if (texts != 1) stage["single"].refuse("must hold the text once");
  before_.insert(before_.begin(), before.begin(), before.end());
}

std::vector<std::uint32_t> Encoder::encode(std::string_view text, TextSpan plain) const {
  std::vector<std::uint32_t> ids;
  for (const TokenFinder::Piece& piece : raw_tokens_.split(text, plain)) {
    if (piece.id != kNoToken) {
      ids.push_back(piece.id);
    } else {
      encode_between_tokens(text, piece.span, plain, ids);
    }
  }
  return ids;
}

void Encoder::encode_between_tokens(std::string_view text, TextSpan span, TextSpan plain,
                                    std::vector<std::uint32_t>& ids) const {
  const auto normalized_offset = [&](std::size_t at) {
    const TextSpan before{span.begin, std::clamp(at, span.begin, span.end)};
    return normalizer_.apply(part_of(text, before)).size();
  };
  const bool has_plain = plain.begin < span.end && span.begin < plain.end;
  const TextSpan normalized_plain =
      has_plain ? TextSpan{normalized_offset(plain.begin), normalized_offset(plain.end)}
                : TextSpan{};
  const IdSet none;
  const IdSet& barred = has_plain ? special_ : none;

  const std::string normalized = normalizer_.apply(part_of(text, span));
  for (const TokenFinder::Piece& piece : normalized_tokens_.split(normalized, normalized_plain)) {
    if (piece.id != kNoToken) {
      ids.push_back(piece.id);
      continue;
    }
    pre_tokenizer_.split(part_of(normalized, piece.span), span.begin == 0 && piece.span.begin == 0,
                         [&](std::string_view word, bool) { bpe_.encode(word, barred, ids); });
  }
}

void Encoder::surround(std::vector<std::uint32_t>& ids) const {
  ids.insert(ids.begin(), before_.begin(), before_.end());
  ids.insert(ids.end(), after_.begin(), after_.end());
}

}  // namespace vp_npu::tokenizing
