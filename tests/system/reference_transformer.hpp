// A transformer in plain double-precision loops, a token at a time. It shares no arithmetic with
// vp_npu.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/weights/weight_source.hpp"
#include "compiler/workload/workload.hpp"

namespace vp_npu::test {

using Values = std::vector<double>;

inline void add_to(Values& sum, const Values& term) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += term[i];
}

class ReferenceTransformer {
 public:
  // Weights are rounded as the workload stores them. Activations and the cache are not.
  ReferenceTransformer(const Workload& workload, WeightSource source);
  virtual ~ReferenceTransformer() = default;

  // Appends the token, and returns the logits of the next.
  Values step(std::uint32_t token);

 protected:
  using Matrix = std::vector<Values>;

  // Between a layer's attention and its FFN.
  virtual void listen(int /*layer*/, Values& /*x*/) {}

  const Matrix& matrix(const std::string& name, int layer, std::int64_t rows, std::int64_t cols,
                       const WeightFormat& format);
  const Values& vector(const std::string& name, int layer, std::int64_t size);
  Values project(const std::string& name, int layer, std::int64_t outputs, const Values& input,
                 const WeightFormat& format, bool has_bias = false);
  Values norm(const std::string& name, int layer, Values x);
  Values norm_heads(const std::string& name, int layer, Values x);
  bool is_windowed(int layer) const;
  Values rotate(Values x, int layer, std::size_t position);
  Values attention(int layer, const Values& x);
  Values feed_forward(int layer, const Values& x);
  Values mix_experts(int layer, const Values& x);

  ModelShape model_;
  Precisions precisions_;
  Lora lora_;
  WeightSource source_;
  std::vector<int> layers_;
  std::map<std::pair<std::string, int>, Matrix> matrices_;
  std::map<int, Matrix> keys_, values_;
};

}  // namespace vp_npu::test
