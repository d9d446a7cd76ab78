#pragma once

#include <cstdint>
#include <functional>

#include "compiler/weights/matrix_layout.hpp"
#include "compiler/weights/weight_source.hpp"

namespace vp_npu {

// Takes pieces of an image, in any order.
using ByteSink =
    std::function<void(std::int64_t offset, const std::uint8_t* bytes, std::int64_t length)>;

// Which of a constant's matrices.
struct Instance {
  std::int64_t layer;
  std::int64_t expert;
};

// Rounds one instance of the constant to its format, and writes it as `layout` says, from `offset`
// on.
void pack_constant(const Constant& constant, const MatrixLayout& layout, Instance instance,
                   const WeightSource& source, std::int64_t offset, const ByteSink& sink);

}  // namespace vp_npu
