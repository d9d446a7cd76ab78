#include "compiler/graph_file/sizes.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fmt/core.h>
#include <utility>

#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/layered_settings.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

// The first two bound the depth of recursion, and the last keeps a product within 63 bits.
constexpr std::size_t kMostSizes = 64;
constexpr std::size_t kLongestExpression = 120;
constexpr std::int64_t kLargestValue = INT32_MAX;

constexpr const char* kExample = R"(write a whole number, or text like "2 * heads + 1")";

bool is_digit(unsigned char letter) {
  return std::isdigit(letter) != 0;
}

bool is_of_word(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_';
}

std::int64_t bounded(std::int64_t value, const Origin& place) {
  if (value >= -kLargestValue && value <= kLargestValue) return value;
  throw InputError(place, "out of range", fmt::format("keep sizes within {}", kMaxDimension));
}

}  // namespace

class Sizes::Parser {
 public:
  Parser(Sizes& sizes, const std::string& text, const Origin& place)
      : sizes_(sizes), text_(text), place_(place) {}

  std::int64_t whole() {
    if (text_.size() > kLongestExpression) refuse("this is too long for a size");
    const std::int64_t value = sum();
    if (next() != '\0' || at_ != text_.size()) refuse("this is not a size");
    return value;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(place_, problem, kExample);
  }

  char next() {
    while (text_[at_] == ' ') ++at_;
    return text_[at_];
  }

  std::int64_t sum() {
    std::int64_t value = product();
    while (next() == '+' || next() == '-') {
      const bool adds = text_[at_++] == '+';
      value = bounded(adds ? value + product() : value - product(), place_);
    }
    return value;
  }

  std::int64_t product() {
    std::int64_t value = factor();
    while (next() == '*' || next() == '/') {
      const bool divides = text_[at_++] == '/';
      const std::int64_t other = factor();
      if (divides && (other == 0 || value % other != 0)) {
        throw InputError(place_, fmt::format("{} does not divide {}", other, value),
                         "change one of the two");
      }
      value = bounded(divides ? value / other : value * other, place_);
    }
    return value;
  }

  std::int64_t factor() {
    if (next() == '(') {
      ++at_;
      const std::int64_t value = sum();
      if (next() != ')') refuse("a bracket is not closed");
      ++at_;
      return value;
    }
    std::string word;
    while (is_of_word(text_[at_])) word += text_[at_++];
    if (word.empty()) refuse("this is not a size");
    if (!is_digit(word.front())) return sizes_.value_of(word, place_);
    if (!std::all_of(word.begin(), word.end(), is_digit)) refuse("this is not a size");
    return bounded(std::strtoll(word.c_str(), nullptr, 10), place_);
  }

  Sizes& sizes_;
  const std::string& text_;
  const Origin& place_;
  std::size_t at_ = 0;
};

Sizes::Sizes(const Settings& settings) {
  for (const Setting& setting : settings) {
    if (setting.key + "." == kSizeKeys && setting.origin.value != "{}")
      throw InputError(setting.origin, "this is not an object", R"(write it like {"hidden": 64})");
    if (!starts_with(setting.key, kSizeKeys)) continue;
    const std::string name = setting.key.substr(std::string(kSizeKeys).size());
    if (name.empty() || is_digit(name.front()) ||
        !std::all_of(name.begin(), name.end(), is_of_word)) {
      throw InputError(setting.origin, "this cannot name a size",
                       "use letters, digits and _, and start with a letter");
    }
    if (sizes_.size() == kMostSizes)
      throw InputError(setting.origin, "too many sizes",
                       fmt::format("give {} at most", kMostSizes));
    sizes_[name] = {setting};
  }
}

std::int64_t Sizes::evaluate(const std::string& expression, const Origin& place) {
  return Parser(*this, expression, place).whole();
}

std::int64_t Sizes::evaluate(const Setting& setting) {
  if (setting.value) {
    if (const auto number = value_meant(*setting.value, {setting.key, std::int64_t{0}}))
      return bounded(std::get<std::int64_t>(*number), setting.origin);
    if (const auto* text = std::get_if<std::string>(&*setting.value))
      return evaluate(*text, setting.origin);
  }
  throw InputError(setting.origin, "this is not a size", kExample);
}

std::int64_t Sizes::value_of(const std::string& name, const Origin& place) {
  const auto found = sizes_.find(name);
  if (found == sizes_.end()) {
    std::vector<std::string> names;
    for (const auto& entry : sizes_) names.push_back(entry.first);
    const std::optional<std::string> meant = nearest(name, names);
    throw InputError(place, "there is no size " + name,
                     meant ? "did you mean " + *meant + "?" : "add it to graph.sizes");
  }
  Size& size = found->second;
  if (size.value) return *size.value;
  if (std::exchange(size.is_used, true))
    throw InputError(size.setting.origin, "it is defined in terms of itself", "give it a number");
  size.value = evaluate(size.setting);
  return *size.value;
}

void Sizes::report_unused(Notices& notices) const {
  std::vector<std::string> used;
  for (const auto& [name, size] : sizes_) {
    if (size.is_used) used.push_back(name);
  }
  for (const auto& [name, size] : sizes_) {
    if (size.is_used) continue;
    if (size.setting.layer == Layer::kCommandLine) {
      throw InputError(size.setting.origin, "the graph uses no such size",
                       used.empty() ? "leave it out" : suggest_choice(name, used));
    }
    notices.push_back(describe(size.setting.origin) + " has no effect, because nothing uses it");
  }
}

}  // namespace vp_npu::graph_file
