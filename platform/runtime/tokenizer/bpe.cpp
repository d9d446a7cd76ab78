#include "platform/runtime/tokenizer/bpe.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "platform/runtime/tokenizer/byte_spelling.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {

Bpe::Bpe(const Definition& definition) : definition_(definition) {
  const Field model = definition.root()["model"];
  for (const char* affix : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    if (!model[affix].text_or("").empty()) model[affix].unsupported({"none"});
  }
  const Field dropout = model["dropout"];
  if (dropout.present() && dropout.number() != 0) dropout.unsupported({"none"});

  const std::string unknown = model["unk_token"].text_or("");
  unknown_ = definition.vocabulary.find(unknown);
  if (!unknown.empty() && unknown_ == kNoToken) {
    model["unk_token"].refuse("is not in the vocabulary");
  }
  fuse_unknown_ = model["fuse_unk"].flag_or(false);
  prefer_whole_words_ = model["ignore_merges"].flag_or(false);
  const bool byte_fallback = model["byte_fallback"].flag_or(false);
  for (std::size_t byte = 0; byte < byte_tokens_.size(); ++byte) {
    byte_tokens_[byte] = byte_fallback ? definition.vocabulary.find(to_byte_token(byte)) : kNoToken;
  }
  index_merges();
}

void Bpe::index_merges() {
  const std::vector<Merge>& merges = definition_.merges;
  first_partner_.assign(definition_.vocabulary.size() + 1, 0);
  for (const Merge& merge : merges) ++first_partner_[merge.left];
  std::partial_sum(first_partner_.begin(), first_partner_.end(), first_partner_.begin());
  partners_.resize(merges.size());
  for (std::uint32_t rank = 0; rank < merges.size(); ++rank) {
    partners_[--first_partner_[merges[rank].left]] = {merges[rank].right, rank};
  }
  for (std::size_t left = 0; left + 1 < first_partner_.size(); ++left) {
    // A pair that is listed twice has its later rank.
    std::sort(partners_.begin() + first_partner_[left],
              partners_.begin() + first_partner_[left + 1], [](Partner a, Partner b) {
                return a.right != b.right ? a.right < b.right : a.rank > b.rank;
              });
  }
}

std::uint32_t Bpe::rank_of(std::uint32_t left, std::uint32_t right) const {
  const auto end = partners_.begin() + first_partner_[left + 1];
  const auto found = std::partition_point(partners_.begin() + first_partner_[left], end,
                                          [&](Partner each) { return each.right < right; });
  return found != end && found->right == right ? found->rank : kNoToken;
}

// A character that is not in the vocabulary becomes its bytes, or the unknown token, or nothing.
std::vector<std::uint32_t> Bpe::characters_of(std::string_view word) const {
  const auto has_token = [&](unsigned char byte) { return byte_tokens_[byte] != kNoToken; };
  std::vector<std::uint32_t> ids;
  ids.reserve(word.size());
  while (!word.empty()) {
    const std::string_view character = first_character(word);
    word.remove_prefix(character.size());
    if (const std::uint32_t id = definition_.vocabulary.find(character); id != kNoToken) {
      ids.push_back(id);
    } else if (std::all_of(character.begin(), character.end(), has_token)) {
      for (const unsigned char byte : character) ids.push_back(byte_tokens_[byte]);
    } else if (unknown_ != kNoToken && !(fuse_unknown_ && !ids.empty() && ids.back() == unknown_)) {
      ids.push_back(unknown_);
    }
  }
  return ids;
}

void Bpe::encode(std::string_view word, const IdSet& barred,
                 std::vector<std::uint32_t>& ids) const {
  if (prefer_whole_words_) {
    const std::uint32_t whole = definition_.vocabulary.find(word);
    if (whole != kNoToken && barred.count(whole) == 0) {
      ids.push_back(whole);
      return;
    }
  }

  // A linked list, in which a merge keeps the left symbol. Both ends link to `end` or beyond.
  std::vector<std::uint32_t> symbols = characters_of(word);
  const auto end = static_cast<std::uint32_t>(symbols.size());
  struct Links {
    std::uint32_t previous;
    std::uint32_t next;
  };
  std::vector<Links> links(end);
  for (std::uint32_t at = 0; at < end; ++at) links[at] = {at - 1, at + 1};

  const auto rank_at = [&](std::uint32_t at) {
    return at < end && links[at].next < end ? rank_of(symbols[at], symbols[links[at].next])
                                            : kNoToken;
  };
  // Rank in the high half and position in the low one: the best merge, and of those the leftmost.
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> candidates;
  const auto offer = [&](std::uint32_t at) {
    const std::uint32_t rank = rank_at(at);
    if (rank != kNoToken) candidates.push(std::uint64_t{rank} << 32 | at);
  };
  for (std::uint32_t at = 0; at < end; ++at) offer(at);

  while (!candidates.empty()) {
    const auto rank = static_cast<std::uint32_t>(candidates.top() >> 32);
    const auto at = static_cast<std::uint32_t>(candidates.top());
    candidates.pop();
    const std::uint32_t merged = definition_.merges[rank].merged;
    if (rank_at(at) != rank || barred.count(merged) != 0) continue;
    symbols[at] = merged;
    // Unlinking the right symbol makes its own candidates stale.
    links[at].next = std::exchange(links[links[at].next].next, end);
    if (links[at].next < end) links[links[at].next].previous = at;
    offer(links[at].previous);
    offer(at);
  }
  for (std::uint32_t at = 0; at < end; at = links[at].next) ids.push_back(symbols[at]);
}

}  // namespace vp_npu::tokenizing
