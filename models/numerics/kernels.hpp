// The arithmetic of MATMUL and of the vector opcodes, in fp32, on operands in `memory`.
//
// The caller has checked the fields and their range (footprint.hpp). A row of `out` is written only
// after the same row of each input has been read, so `out` may lie over an input row for row;
// MATMUL's `b` is the exception.
#pragma once

#include <cstdint>

#include "models/arch/isa/opcodes.hpp"
#include "models/numerics/scratch.hpp"

namespace vp_npu {

void compute_matmul(const Matmul& matmul, std::uint8_t* memory, KernelScratch& scratch);
void compute_vector(Opcode opcode, const Vector& vector, std::uint8_t* memory,
                    KernelScratch& scratch);

// These allocate at every call.
inline void compute_matmul(const Matmul& matmul, std::uint8_t* memory) {
  KernelScratch scratch;
  compute_matmul(matmul, memory, scratch);
}
inline void compute_vector(Opcode opcode, const Vector& vector, std::uint8_t* memory) {
  KernelScratch scratch;
  compute_vector(opcode, vector, memory, scratch);
}

}  // namespace vp_npu
