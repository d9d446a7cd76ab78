// Names that come from a stream, and so may hold anything.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/probe/listener.hpp"

namespace vp_npu {

// An operator that the launch does not name goes by its number.
std::string operator_name(const Launch& launch, std::uint16_t id);

// Printable ASCII without spaces: other bytes, and the backslash, become octal escapes such as
// \040.
std::string escape_word(std::string_view text);

}  // namespace vp_npu
