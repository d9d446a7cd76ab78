// Holding settings against the keys and values that exist. Failures are InputErrors.
#pragma once

#include <string>
#include <vector>

#include "models/arch/config/settings.hpp"

namespace vp_npu {

// A key that no reader has, whatever the other keys say.
class UnknownKeyError : public InputError {
 public:
  using InputError::InputError;
};

// The setting's value in the parameter's type, within its range or choices, however it is spelt.
ParameterValue checked_value(const Setting& setting, const Parameter& parameter);
std::string checked_text(const Setting& setting);

// For a key that follows `earlier` others. `origin` has all of it, as it is.
void check_key_limits(const Origin& origin, std::size_t earlier);

// For a setting whose key is none of `known`. Only a section that is left empty passes.
void refuse_unknown_key(const Setting& setting, const std::vector<std::string>& known);

}  // namespace vp_npu
