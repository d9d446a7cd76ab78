#include "models/arch/config/wording.hpp"

#include <algorithm>
#include <cctype>
#include <fmt/core.h>
#include <numeric>
#include <utility>

namespace vp_npu {
namespace {

constexpr std::size_t kLongestQuote = 120;

bool same_letter(unsigned char a, unsigned char b) {
  return std::tolower(a) == std::tolower(b);
}

// Levenshtein's distance, whatever the case.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[at - 1]) ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

std::string last_part(const std::string& key) {
  return key.substr(key.rfind('.') + 1);
}

}  // namespace

std::string printable(const std::string& text) {
  std::string line;
  for (const unsigned char byte : text.substr(0, kLongestQuote)) {
    line += byte >= ' ' && byte <= '~' ? std::string(1, byte) : fmt::format("\\x{:02x}", byte);
  }
  return text.size() > kLongestQuote ? line + "..." : line;
}

std::string one_of(const std::vector<std::string>& words) {
  std::string list;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (at > 0) list += at + 1 == words.size() ? " or " : ", ";
    list += words[at];
  }
  return list;
}

std::optional<std::string> nearest(const std::string& word,
                                   const std::vector<std::string>& candidates) {
  const std::string ending = last_part(word);
  const std::size_t tolerance = std::max<std::size_t>(2, ending.size() / 3);
  std::optional<std::string> best;
  // By the closer of the two matches, and then by the whole key's.
  std::pair<std::size_t, std::size_t> best_distances{tolerance + 1, 0};
  for (const std::string& candidate : candidates) {
    const std::size_t whole = edit_distance(word, candidate);
    const std::size_t moved = edit_distance(ending, last_part(candidate)) + 1;
    const std::pair distances{std::min(whole, moved), whole};
    if (distances < best_distances) {
      best_distances = distances;
      best = candidate;
    }
  }
  return best;
}

std::string suggest_choice(const std::string& word, const std::vector<std::string>& choices) {
  const std::optional<std::string> meant = nearest(word, choices);
  return "use " + one_of(choices) + (meant ? " (did you mean " + *meant + "?)" : "");
}

bool starts_with(const std::string& text, const std::string& prefix) {
  return text.compare(0, prefix.size(), prefix) == 0;
}

}  // namespace vp_npu
