// The second configuration of `compare`, and how it differs from the run under test.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "platform/cli/options/options.hpp"

namespace vp_npu {

// Each --against option replaces a part of the run, along with the --set keys of that part.
Options reference_options(Options options);

// Fixes a key that the comparison depends on, over whatever the user gave.
void impose(const std::string& key, const ParameterValue& value, Options& options);

// For each resolved key that differs, `ours` and `reference`. Another checkpoint is "--model".
nlohmann::ordered_json differing_settings(const Configuration& ours, const Configuration& reference,
                                          const Options& options);

// A line for each of those, in the layout of `comparison_text`.
std::string settings_text(const nlohmann::ordered_json& settings);

}  // namespace vp_npu
