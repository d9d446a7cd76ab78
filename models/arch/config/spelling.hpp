// The ways in which people write one value: "4096" or 4096.0, "FP16" or "float16", "True".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/arch/config/parameters.hpp"

namespace vp_npu {

std::string_view without_padding(std::string_view text);

// Whatever the case and the padding, and with a space, a hyphen or an underscore alike.
bool same_word(std::string_view one, std::string_view other);

// Also knows the names that PyTorch, NumPy and GGUF have for the number formats.
std::optional<std::string> choice_meant(std::string_view text,
                                        const std::vector<std::string>& choices);

// `value` in the parameter's type, if there is one clear reading. Its range is not checked.
std::optional<ParameterValue> value_meant(const ParameterValue& value, const Parameter& parameter);

}  // namespace vp_npu
