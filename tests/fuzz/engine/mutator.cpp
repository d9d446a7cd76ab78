#include "tests/fuzz/engine/mutator.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>

#include "tests/fuzz/targets.hpp"

namespace vp_npu::test::fuzz {
namespace {

constexpr std::string_view kDelimiters = " \t\r\n\"=,:[]{}()*+";

bool starts_number(char first) {
  return first == '-' || (first >= '0' && first <= '9');
}

// So that mutations reach the binary formats too.
void replace_sources(std::string& input) try {
  InputFiles files = built(split_files(input));
  for (auto file = files.begin(); file != files.end();)
    file = is_source(file->first) ? files.erase(file) : std::next(file);
  input = join_files(files);
} catch (const InputError&) {
  // Bad assembly stays as it is.
}

}  // namespace

Mutator::Mutator(const std::filesystem::path& dictionary) {
  std::ifstream file(dictionary);
  for (std::string word; file >> std::quoted(word);)
    (starts_number(word[0]) ? numbers_ : words_).push_back(word);
  expect(!words_.empty() && !numbers_.empty(), "the dictionary has words and numbers");
}

void Mutator::mutate(std::string& input, unsigned seed) {
  random_.seed(seed);
  const auto replace = [&](Span span, const std::string& text) {
    input.replace(span.begin, span.size, text);
  };
  const auto copy = [&](Span span) { return input.substr(span.begin, span.size); };
  const std::size_t percent = below(100);
  if (percent < 35) return replace(any_word(input, true), any_of(numbers_));
  if (percent < 45) return replace(any_word(input, true), copy(any_word(input, true)));
  if (percent < 60) return replace(any_word(input, below(4) == 0), any_of(words_));
  if (percent < 65) return replace(any_word(input, false), copy(any_word(input, false)));
  if (percent < 80) return add_member(input);
  if (percent < 88) return replace(any_line(input), "");
  if (percent < 93) return replace({any_line(input).begin}, copy(any_line(input)));
  if (percent < 98) return overwrite_integer(input);
  replace_sources(input);
}

void Mutator::cross(std::string& input, std::string_view other, unsigned seed) {
  random_.seed(seed);
  const Span line = any_line(other);
  input.insert(any_line(input).begin, other.substr(line.begin, line.size));
}

const std::string& Mutator::any_of(const std::vector<std::string>& choices) {
  return choices[below(choices.size())];
}

// Empty if there is none.
Mutator::Span Mutator::any_word(std::string_view text, bool is_number) {
  Span chosen;
  std::size_t seen = 0;
  for (std::size_t at = text.find_first_not_of(kDelimiters); at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(kDelimiters, at), text.size());
    if (starts_number(text[at]) == is_number && below(++seen) == 0) chosen = {at, end - at};
    at = text.find_first_not_of(kDelimiters, end);
  }
  return chosen;
}

Mutator::Span Mutator::any_line(std::string_view text) {
  const std::size_t begin = text.rfind('\n', below(text.size())) + 1;
  return {begin, std::min(text.find('\n', begin), text.size() - 1) + 1 - begin};
}

// `"key": value,` in JSON, and `key=value` elsewhere.
void Mutator::add_member(std::string& input) {
  const std::size_t place = input.find_first_of("{\n", below(input.size()));
  if (place == std::string::npos) return;
  const std::string& key = any_of(words_);
  const bool is_number = below(3) != 0;
  std::string value = any_of(is_number ? numbers_ : words_);
  if (input[place] == '\n') {
    input.insert(place, (below(2) == 0 ? " " : "\n") + key + "=" + value);
    return;
  }
  if (!is_number && value != "true" && value != "false" && value != "null")
    value = '"' + value + '"';
  input.insert(place + 1, '"' + key + "\":" + value + ",");
}

void Mutator::overwrite_integer(std::string& input) {
  const std::uint64_t value = std::strtoull(any_of(numbers_).c_str(), nullptr, 0);
  const std::size_t size = std::min(std::size_t{2} << below(3), input.size());
  std::memcpy(&input[below(input.size() - size + 1)], &value, size);
}

}  // namespace vp_npu::test::fuzz
