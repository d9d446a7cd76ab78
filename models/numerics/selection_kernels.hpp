// The vector opcodes whose output is indices. NaN never wins.
#pragma once

#include <cstdint>

#include "models/arch/isa/formats.hpp"

namespace vp_npu {

void compute_argmax(const Vector& vector, std::uint8_t* memory);
void compute_sample(const Vector& vector, std::uint8_t* memory);
void compute_top_k(const Vector& vector, std::uint8_t* memory);

}  // namespace vp_npu
