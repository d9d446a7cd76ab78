#include "models/arch/config/wording.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <fmt/core.h>
#include <numeric>
#include <string_view>
#include <utility>

#include "models/arch/units.hpp"

namespace vp_npu {
namespace {

constexpr std::size_t kLongestQuote = 120;

// Controls, odd spaces, marks of direction, surrogates, and what lies beyond Unicode.
constexpr std::array<std::pair<char32_t, char32_t>, 9> kInvisible{{{0, 0x1F},
                                                                   {0x7F, 0xA0},
                                                                   {0x2000, 0x200F},
                                                                   {0x2028, 0x202F},
                                                                   {0x205F, 0x206F},
                                                                   {0x3000, 0x3000},
                                                                   {0xD800, 0xDFFF},
                                                                   {0xFEFF, 0xFEFF},
                                                                   {0x110000, 0x1FFFFF}}};

// The bytes of the first character, or 0 if a reader could not tell it from its looks.
std::size_t visible_length(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if ((lead & 0xC0) == 0x80 || lead >= 0xF8 || length > text.size()) return 0;
  char32_t code = length == 1 ? lead : lead & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  const auto holds_it = [&](const auto& range) {
    return code >= range.first && code <= range.second;
  };
  const bool is_hidden = std::any_of(kInvisible.begin(), kInvisible.end(), holds_it);
  return is_hidden || code < kLeastOfLength[length] ? 0 : length;
}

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
  std::size_t at = 0;
  while (at < std::min(text.size(), kLongestQuote)) {
    const std::size_t length = visible_length(std::string_view(text).substr(at));
    line += length != 0 ? text.substr(at, length)
                        : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[at]));
    at += std::max<std::size_t>(1, length);
  }
  return at < text.size() ? line + "..." : line;
}

std::string over_limit(std::size_t bytes) {
  return bytes % kMiB == 0 ? over_limit(bytes / kMiB, "MiB") : over_limit(bytes, "bytes");
}

std::string over_limit(std::size_t count, const std::string& things) {
  return fmt::format("over the limit of {} {}", count, things);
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
  if (word.size() > kLongestQuote) return std::nullopt;
  const std::string ending = last_part(word);
  const std::size_t tolerance = std::max<std::size_t>(2, ending.size() / 3);
  std::optional<std::string> best;
  // By the closer of the two matches, and then by the whole key's.
  std::pair<std::size_t, std::size_t> best_distances{tolerance + 1, 0};
  for (const std::string& candidate : candidates) {
    const std::size_t dot = candidate.find('.');
    const bool lacks_section = word != ending && candidate.substr(dot + 1) == word;
    const std::size_t whole = lacks_section ? 0 : edit_distance(word, candidate);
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
