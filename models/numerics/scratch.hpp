#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace vp_npu {

// Working floats that outlive a command, so that only the largest command allocates. Kernels never
// suspend, so the engines of a thread can share a `thread_local` one.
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

}  // namespace vp_npu
