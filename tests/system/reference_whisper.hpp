// Whisper's front end, encoder and cross-attention in plain double-precision loops.
#pragma once

#include "tests/system/reference_transformer.hpp"

namespace vp_npu::test {

class ReferenceWhisper : public ReferenceTransformer {
 public:
  // Encodes one window, which zeros fill up.
  ReferenceWhisper(const Workload& workload, WeightSource source, Values samples);

 private:
  void listen(int layer, Values& x) override;

  Values linear(const std::string& name, int layer, std::int64_t outputs, const Values& input);
  Matrix convolve(const std::string& name, const Matrix& frames, std::size_t stride);
  void encode_layer(int layer);
  Values attend(const Values& query, const Matrix& keys, const Matrix& values) const;

  Matrix encoded_;
};

}  // namespace vp_npu::test
