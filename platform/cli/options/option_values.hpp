#pragma once

#include <string>

#include "platform/cli/options/options.hpp"

namespace vp_npu {

// Reads the value of a known option into `options`. Throws InputError.
void apply_option(const std::string& name, const std::string& value, Options& options);

}  // namespace vp_npu
