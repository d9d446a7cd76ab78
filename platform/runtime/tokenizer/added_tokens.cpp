#include "platform/runtime/tokenizer/added_tokens.hpp"

#include <algorithm>
#include <utility>

namespace vp_npu::tokenizing {
namespace {

bool touches_word(std::string_view text, TextSpan span) {
  return is_word_character(last_character(text.substr(0, span.begin))) ||
         is_word_character(first_character(text.substr(span.end)));
}

}  // namespace

AddedTokens read_added_tokens(const Definition& definition) {
  AddedTokens tokens;
  for (const Field& entry : definition.root()["added_tokens"].items()) {
    const std::string content = entry["content"].text();
    if (content.empty()) continue;
    // As in the `tokenizers` library, the vocabulary's id comes before the entry's.
    const std::uint32_t known = definition.vocabulary.find(content);
    const std::uint32_t id = known != kNoToken ? known : entry["id"].id();
    const bool taken = tokens.count(id) != 0 ? tokens.at(id).content != content
                                             : !definition.vocabulary.spelling(id).empty();
    if (known == kNoToken && taken) entry["id"].refuse("belongs to another token");
    const bool special = entry["special"].flag_or(false);
    tokens[id] = {id,
                  content,
                  special,
                  entry["single_word"].flag_or(false),
                  entry["lstrip"].flag_or(false),
                  entry["rstrip"].flag_or(false),
                  entry["normalized"].flag_or(!special)};
  }
  return tokens;
}

void TokenFinder::add(std::string spelling, const AddedToken& token) {
  if (spelling.empty()) return;
  first_bytes_.set(static_cast<unsigned char>(spelling[0]));
  spellings_.emplace(std::move(spelling), &token);
}

// The last spelling that sorts no later than the text is its longest prefix, or else shares with
// it all that any prefix can.
const TokenFinder::Spellings::value_type* TokenFinder::longest_prefix_of(
    std::string_view text) const {
  if (!first_bytes_[static_cast<unsigned char>(text[0])]) return nullptr;
  while (true) {
    auto found = spellings_.upper_bound(text);
    if (found == spellings_.begin()) return nullptr;
    const std::string& spelling = (--found)->first;
    const auto differ = std::mismatch(spelling.begin(), spelling.end(), text.begin(), text.end());
    if (differ.first == spelling.end()) return &*found;
    text = text.substr(0, differ.first - spelling.begin());
  }
}

std::vector<TokenFinder::Piece> TokenFinder::split(std::string_view text, TextSpan plain) const {
  std::vector<Piece> pieces;
  std::size_t done = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto* found = longest_prefix_of(text.substr(at));
    if (found == nullptr) {
      ++at;
      continue;
    }
    const AddedToken& token = *found->second;
    TextSpan span{at, at + found->first.size()};
    at = span.end;
    if (token.special && span.end > plain.begin && span.end <= plain.end) continue;
    if (token.single_word && touches_word(text, span)) continue;
    if (token.lstrip && done < span.begin) {
      span.begin = done + without_trailing_space(part_of(text, {done, span.begin})).size();
    }
    if (token.rstrip) {
      span.end = text.size() - without_leading_space(text.substr(std::max(span.end, done))).size();
    }
    if (done < span.begin) pieces.push_back({{done, span.begin}, kNoToken});
    pieces.push_back({span, token.id});
    done = span.end;
  }
  if (done < text.size()) pieces.push_back({{done, text.size()}, kNoToken});
  return pieces;
}

}  // namespace vp_npu::tokenizing
