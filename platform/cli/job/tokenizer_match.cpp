#include "platform/cli/job/tokenizer_match.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace vp_npu {
namespace {

// Models round their vocabulary up, and a few tokenizers end with tokens that the model lacks.
bool differs_by_padding(std::int64_t tokens, std::int64_t vocab_size) {
  constexpr std::int64_t kMostPadding = 1024;
  return vocab_size - tokens <= std::min(kMostPadding, vocab_size / 16) &&
         tokens - vocab_size <= vocab_size / 1024;
}

}  // namespace

std::optional<std::string> tokenizer_mismatch(const Tokenizer& named,
                                              const std::optional<Tokenizer>& own,
                                              std::int64_t vocab_size) {
  const std::int64_t tokens = named.size();
  if (!differs_by_padding(tokens, vocab_size) && !(own && own->size() == tokens))
    return fmt::format("it has {} tokens, and the model's vocabulary {}", tokens, vocab_size);
  if (!own) return std::nullopt;
  // A GGUF file's tokenizer includes the padding.
  if (tokens != own->size() && std::max(tokens, own->size()) != vocab_size)
    return fmt::format("it has {} tokens, and the model's own {}", tokens, own->size());
  for (std::uint32_t id = 0; id < std::min(tokens, own->size()); ++id) {
    if (named.spelling(id) != own->spelling(id))
      return fmt::format("it spells token {} unlike the model's own", id);
  }
  return std::nullopt;
}

}  // namespace vp_npu
