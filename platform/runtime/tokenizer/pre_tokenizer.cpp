#include "platform/runtime/tokenizer/pre_tokenizer.hpp"

#include <algorithm>
#include <utility>

#include "platform/runtime/tokenizer/byte_spelling.hpp"
#include "platform/runtime/tokenizer/pattern.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {
namespace {

using Sink = PreTokenizer::Sink;
using Step = PreTokenizer::Step;

constexpr std::size_t kMaxSteps = 64;  // each is a level of recursion
constexpr std::string_view kGpt2Words =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

// What becomes of the delimiters, in the order of the names in read_behavior.
enum class Behavior { kRemoved, kIsolated, kMergedWithPrevious, kMergedWithNext, kContiguous };

Behavior read_behavior(const Field& field) {
  const std::vector<std::string> names{"Removed", "Isolated", "MergedWithPrevious",
                                       "MergedWithNext", "Contiguous"};
  const auto found = std::find(names.begin(), names.end(), field.text());
  if (found == names.end()) field.unsupported(names);
  return static_cast<Behavior>(found - names.begin());
}

bool stay_together(Behavior behavior, bool left_is_delimiter, bool right_is_delimiter) {
  switch (behavior) {
    case Behavior::kMergedWithPrevious:
      return !left_is_delimiter && right_is_delimiter;
    case Behavior::kMergedWithNext:
      return left_is_delimiter && !right_is_delimiter;
    case Behavior::kContiguous:
      return left_is_delimiter == right_is_delimiter;
    default:
      return false;
  }
}

// The delimiters are the matches or, with `invert`, what lies between them.
Step splitter(const Pattern& pattern, Behavior behavior, bool invert = false) {
  return [=](std::string_view text, bool first, const Sink& sink) {
    TextSpan word;
    bool after_delimiter = false;
    const auto end_word = [&] {
      const bool removed = behavior == Behavior::kRemoved && after_delimiter;
      if (!removed) sink(part_of(text, word), first && word.begin == 0);
      word.begin = word.end;
    };
    const auto extend_to = [&](std::size_t end, bool is_delimiter) {
      if (end == word.end) return;
      if (!stay_together(behavior, after_delimiter, is_delimiter)) end_word();
      word.end = end;
      after_delimiter = is_delimiter;
    };
    for (const TextSpan match : pattern.find_all(text)) {
      extend_to(match.begin, invert);
      extend_to(match.end, !invert);
    }
    extend_to(text.size(), invert);
    end_word();
  };
}

void add_byte_level(const Field& stage, std::vector<Step>& steps) {
  if (stage["add_prefix_space"].flag_or(true)) {
    steps.emplace_back([](std::string_view text, bool first, const Sink& sink) {
      sink(std::string(text[0] == ' ' ? "" : " ").append(text), first);
    });
  }
  if (stage["use_regex"].flag_or(true)) {
    steps.push_back(splitter(Pattern(kGpt2Words, stage.origin()), Behavior::kIsolated));
  }
  steps.emplace_back([](std::string_view text, bool first, const Sink& sink) {
    sink(to_byte_level(text), first);
  });
}

Step metaspace_step(const Field& stage) {
  return [space = Metaspace(stage), split = stage["split"].flag_or(true)](
             std::string_view text, bool first, const Sink& sink) {
    std::string marked = replace_all(text, " ", space.mark);
    const bool prepend = space.prepend == Metaspace::Prepend::kAlways ||
                         (space.prepend == Metaspace::Prepend::kFirst && first);
    if (prepend && first_character(marked) != space.mark) marked.insert(0, space.mark);
    for (std::string_view rest = marked; !rest.empty(); first = false) {
      const std::string_view word = split ? rest.substr(0, rest.find(space.mark, 1)) : rest;
      sink(word, first);
      rest.remove_prefix(word.size());
    }
  };
}

}  // namespace

Metaspace::Metaspace(const Field& stage) : mark(stage["replacement"].text()) {
  if (mark.empty() || first_character(mark) != mark) {
    stage["replacement"].refuse("must be one character");
  }
  const Field scheme = stage["prepend_scheme"];
  const std::string name = scheme.text_or("always");
  if (name == "never" || !stage["add_prefix_space"].flag_or(true)) {
    prepend = Prepend::kNever;
  } else if (name == "first") {
    prepend = Prepend::kFirst;
  } else if (name != "always") {
    scheme.unsupported({"always", "first", "never"});
  }
}

PreTokenizer::PreTokenizer(const Field& field) {
  bool spells_bytes = false;
  for (const Field& stage : field.stages("pretokenizers")) {
    const std::string type = stage["type"].text();
    if (type == "ByteLevel") {
      // Each would double the length of all but ASCII.
      if (std::exchange(spells_bytes, true)) stage["type"].refuse("may appear only once");
      add_byte_level(stage, steps_);
    } else if (type == "Metaspace") {
      steps_.push_back(metaspace_step(stage));
    } else if (type == "Split") {
      steps_.push_back(splitter(Pattern::read(stage["pattern"]), read_behavior(stage["behavior"]),
                                stage["invert"].flag_or(false)));
    } else if (type == "Digits") {
      const bool individual = stage["individual_digits"].flag_or(false);
      steps_.push_back(splitter(Pattern(individual ? R"(\p{N})" : R"(\p{N}+)", stage.origin()),
                                Behavior::kIsolated));
    } else {
      stage["type"].unsupported({"ByteLevel", "Metaspace", "Split", "Digits"});
    }
  }
  if (steps_.size() > kMaxSteps) field.refuse("has too many stages");
}

void PreTokenizer::split(std::string_view text, bool first, const Sink& sink) const {
  run_from(0, text, first, sink);
}

void PreTokenizer::run_from(std::size_t step, std::string_view text, bool first,
                            const Sink& sink) const {
  if (text.empty()) return;
  if (step == steps_.size()) return sink(text, first);
  steps_[step](text, first, [&](std::string_view word, bool word_is_first) {
    run_from(step + 1, word, word_is_first, sink);
  });
}

}  // namespace vp_npu::tokenizing
