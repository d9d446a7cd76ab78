#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "models/arch/config/input_error.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {

class Field;

// A regular expression over valid UTF-8. A bad or runaway one is an InputError at `origin`.
class Pattern {
 public:
  explicit Pattern(std::string_view expression, const Origin& origin = {});

  // From {"String": ...} or {"Regex": ...}.
  static Pattern read(const Field& field);

  // The matches from left to right, without empty ones.
  std::vector<TextSpan> find_all(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace vp_npu::tokenizing
