// The vector opcodes whose output is indices. NaN never wins.
#pragma once

#include <cstdint>

#include "models/arch/isa/formats.hpp"
#include "models/numerics/scratch.hpp"

namespace vp_npu {

void compute_argmax(const Vector& vector, std::uint8_t* memory, KernelScratch& scratch);
void compute_sample(const Vector& vector, std::uint8_t* memory, KernelScratch& scratch);
void compute_top_k(const Vector& vector, std::uint8_t* memory, KernelScratch& scratch);

}  // namespace vp_npu
