// Holding settings against the keys and values that exist. Failures are InputErrors.
#pragma once

#include <string>
#include <vector>

#include "models/arch/config/settings.hpp"

namespace vp_npu {

// The setting's value in the parameter's type, within its range or choices.
ParameterValue checked_value(const Setting& setting, const Parameter& parameter);

// For a setting whose key is none of `known`. Only an empty section passes.
void refuse_unknown_key(const Setting& setting, const std::vector<std::string>& known);

}  // namespace vp_npu
