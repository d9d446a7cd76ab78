#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/runtime/tokenizer/field.hpp"

namespace vp_npu::tokenizing {

// It is an InputError if the result would have more than `most_bytes`.
using Rewrite = std::function<std::string(std::string_view text, std::size_t most_bytes)>;

// Applies each in turn. Without a limit on all of them together, a few could fill any memory.
std::string rewritten(std::string_view text, const std::vector<Rewrite>& steps);

// A "Replace" stage, which decoders have too.
Rewrite read_replacement(const Field& stage);

// Rewrites text before it is split into words.
class Normalizer {
 public:
  explicit Normalizer(const Field& field);

  std::string apply(std::string_view text) const { return rewritten(text, steps_); }

 private:
  std::vector<Rewrite> steps_;
};

}  // namespace vp_npu::tokenizing
