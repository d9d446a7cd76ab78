#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/numerics/spans.hpp"

namespace vp_npu {

// Working floats that outlive a command, so that only the largest command allocates.
class Scratch {
 public:
  // Starts on a cache line. The contents are unspecified.
  float* floats(std::int64_t count) {
    constexpr std::size_t kLineBytes = 64;
    const std::size_t needed = count + kLineBytes / sizeof(float);
    if (storage_.size() < needed) storage_.resize(needed);
    void* start = storage_.data();
    std::size_t space = needed * sizeof(float);
    return static_cast<float*>(std::align(kLineBytes, count * sizeof(float), start, space));
  }

 private:
  std::vector<float> storage_;
};

struct RankedValue {
  float value;
  std::int32_t index;
};

// All that one engine's kernels keep from command to command.
struct KernelScratch {
  Scratch a, sums, slice;           // MATMUL's
  std::array<Scratch, 4> operands;  // a row of each vector operand
  Scratch spare_row;
  std::vector<ColumnSpan> spans;
  std::vector<RankedValue> candidates;
};

}  // namespace vp_npu
