// PEFT's adapter_config.json, read as PEFT reads it. Failures are InputErrors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/checkpoint/config_section.hpp"

namespace vp_npu {

// A module has its name in transformers, such as "model.layers.0.self_attn.q_proj".
class AdapterConfig {
 public:
  // Refuses all but plain LoRA.
  explicit AdapterConfig(const std::filesystem::path& path);

  bool targets(const std::string& module, std::int64_t layer) const;
  Origin targets_origin() const { return config_.origin("target_modules"); }

  Given<std::int64_t> rank_of(const std::string& module) const;
  double scale_of(const std::string& module) const;  // of the product of its two matrices

 private:
  using Matcher = std::function<bool(const std::string& module)>;

  // Values for some modules, by regular expression. The first that matches counts.
  struct Patterns {
    explicit Patterns(ConfigSection values);
    const std::string* key_for(const std::string& module) const;

    ConfigSection section;
    std::vector<std::pair<std::string, Matcher>> matchers;
  };

  Matcher modules_in(const std::string& key) const;

  ConfigSection config_;
  Matcher is_target_, is_excluded_;
  Patterns ranks_, alphas_;
};

}  // namespace vp_npu
