// Pieces of messages about users' input.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace vp_npu {

// `text` as one short line: what is invisible or not UTF-8 is escaped, and a long tail is cut.
std::string printable(const std::string& text);

// "over the limit of 4 MiB", or of "64 levels".
std::string over_limit(std::size_t bytes);
std::string over_limit(std::size_t count, const std::string& things);

// "a", "a or b", "a, b or c".
std::string one_of(const std::vector<std::string>& words);

// The candidate that `word` most likely misspells, if any is close. A dotted key also matches one
// that ends alike in another section.
std::optional<std::string> nearest(const std::string& word,
                                   const std::vector<std::string>& candidates);

// A remedy for a `word` that is none of the `choices`.
std::string suggest_choice(const std::string& word, const std::vector<std::string>& choices);

bool starts_with(const std::string& text, const std::string& prefix);

}  // namespace vp_npu
