// The named numbers of `graph.sizes`, and arithmetic on them, such as "heads * head_dim".
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "models/arch/config/settings.hpp"

namespace vp_npu::graph_file {

class Sizes {
 public:
  // Takes the settings whose keys start with `kSizeKeys`.
  explicit Sizes(const Settings& settings);

  // Whole numbers and names, with + - * / and brackets. Throws InputError at `place`.
  std::int64_t evaluate(const std::string& expression, const Origin& place);
  // Of a setting that is a number or an expression.
  std::int64_t evaluate(const Setting& setting);

  // One that --set gave is taken for a misspelling, and refused.
  void report_unused(Notices& notices) const;

 private:
  class Parser;

  struct Size {
    Setting setting;
    bool is_used = false;
    std::optional<std::int64_t> value;
  };

  std::int64_t value_of(const std::string& name, const Origin& place);

  std::map<std::string, Size> sizes_;
};

}  // namespace vp_npu::graph_file
