// Which operands each vector opcode reads and writes, and how wide they are.
#pragma once

#include <array>
#include <cstdint>

#include "models/arch/isa/opcodes.hpp"

namespace vp_npu {

constexpr std::int64_t kSoftmaxStateCols = 2;  // a row's maximum and its sum

struct VectorOperand {
  const Operand* operand;
  std::int64_t cols = 0;
  bool read = false;
  bool written = false;
  bool holds_indices = false;  // plain int32, which never passes through a float
};

using VectorOperands = std::array<VectorOperand, 4>;  // out, a, b, c

inline VectorOperands operands_of(Opcode opcode, const Vector& vector) {
  const bool continues = vector.accumulate != 0;
  VectorOperand out{&vector.out, vector.cols, false, true};
  const VectorOperand a{&vector.a, vector.cols, true};
  VectorOperand b{&vector.b, vector.cols, true};
  VectorOperand c{&vector.c};
  switch (opcode) {
    case Opcode::kConvert:
    case Opcode::kSoftCap:
    case Opcode::kLog:
      b.read = false;
      break;
    case Opcode::kSilu:
    case Opcode::kGelu:
    case Opcode::kGeluTanh:
      b.read = vector.b.type != 0;
      break;
    case Opcode::kRmsNorm:
      if (vector.width != 0) b.cols = vector.width;
      break;
    case Opcode::kLayerNorm:
      c = {&vector.c, vector.cols, vector.c.type != 0};
      break;
    case Opcode::kRotary:
      b.cols = vector.width - vector.tail;
      break;
    case Opcode::kSoftmaxStep:
      b = {&vector.b, kSoftmaxStateCols, continues, true};
      c = {&vector.c, vector.width, continues, continues};
      break;
    case Opcode::kSoftmaxEnd:
      b.cols = kSoftmaxStateCols;
      break;
    case Opcode::kArgmax:
    case Opcode::kSample:
      out = {&vector.out, 1, continues, true, true};
      b = {&vector.b, 1, continues, true};
      c = {&vector.c, vector.cols, opcode == Opcode::kSample && vector.c.type != 0, false, true};
      break;
    case Opcode::kTopK:
      out = {&vector.out, vector.width, continues, true, true};
      b = {&vector.b, vector.width, continues, true};
      break;
    case Opcode::kLogSumExp:
      out = {&vector.out, 1, continues, true};
      b.read = false;
      break;
    case Opcode::kClamp:
      b.cols = 1;
      break;
    case Opcode::kNucleus:
      b = {&vector.b, 1, vector.b.type != 0};
      break;
    default:
      break;
  }
  return {out, a, b, c};
}

}  // namespace vp_npu
