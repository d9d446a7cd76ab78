#pragma once

#include <optional>
#include <string>

#include "models/arch/isa/encoding.hpp"

namespace vp_npu::test::fuzz {

// Launches the first entry point without data, and if its work is small, with data too. Gives the
// device's fault, if any. The first call elaborates, and the later ones reuse its NPUs.
std::optional<std::string> run_stream(const Bytes& stream);

}  // namespace vp_npu::test::fuzz
