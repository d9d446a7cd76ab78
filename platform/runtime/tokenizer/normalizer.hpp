#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/runtime/tokenizer/field.hpp"

namespace vp_npu::tokenizing {

using Rewrite = std::function<std::string(std::string_view)>;

// A "Replace" stage, which decoders have too.
Rewrite read_replacement(const Field& stage);

// Rewrites text before it is split into words.
class Normalizer {
 public:
  explicit Normalizer(const Field& field);

  std::string apply(std::string_view text) const;

 private:
  std::vector<Rewrite> steps_;
};

}  // namespace vp_npu::tokenizing
