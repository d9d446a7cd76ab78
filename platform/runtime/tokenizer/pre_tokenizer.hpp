#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/runtime/tokenizer/field.hpp"

namespace vp_npu::tokenizing {

// How a "Metaspace" stage, here or in a decoder, marks spaces.
struct Metaspace {
  enum class Prepend { kAlways, kFirst, kNever };

  explicit Metaspace(const Field& stage);

  std::string mark;
  Prepend prepend = Prepend::kAlways;
};

// Splits text into words, which merges do not cross, spelled as the vocabulary spells them.
class PreTokenizer {
 public:
  // `first` says that nothing, not even an added token, comes before the word.
  using Sink = std::function<void(std::string_view word, bool first)>;
  using Step = std::function<void(std::string_view text, bool first, const Sink& sink)>;

  explicit PreTokenizer(const Field& field);

  void split(std::string_view text, bool first, const Sink& sink) const;

 private:
  void run_from(std::size_t step, std::string_view text, bool first, const Sink& sink) const;

  std::vector<Step> steps_;
};

}  // namespace vp_npu::tokenizing
