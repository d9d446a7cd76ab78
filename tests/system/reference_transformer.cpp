#include "tests/system/reference_transformer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace vp_npu::test {
namespace {

double round_float(double value, DataType type) {
  if (type == DataType::kFp32) return value;
  const int digits = type == DataType::kFp16 ? 11 : 8;
  const int least_exponent = type == DataType::kFp16 ? -13 : -125;
  int exponent = 0;
  std::frexp(value, &exponent);
  const double unit = std::ldexp(1.0, std::max(exponent, least_exponent) - digits);
  return std::nearbyint(value / unit) * unit;
}

// docs/compiler.md defines the integer formats.
Values round_row(const std::vector<float>& row, const WeightFormat& format) {
  Values rounded(row.begin(), row.end());
  if (format.stored != DataType::kInt4 && format.stored != DataType::kInt8) {
    for (double& value : rounded) value = round_float(value, format.stored);
    return rounded;
  }
  const float levels = format.stored == DataType::kInt4 ? 8 : 128;
  const std::size_t group = format.group == 0 ? row.size() : format.group;
  for (std::size_t first = 0; first < row.size(); first += group) {
    const std::size_t end = std::min(row.size(), first + group);
    float extreme = 0;
    for (std::size_t i = first; i < end; ++i)
      extreme = std::abs(row[i]) > std::abs(extreme) ? row[i] : extreme;
    const auto scale = static_cast<float>(round_float(-extreme / levels, DataType::kFp16));
    for (std::size_t i = first; i < end; ++i) {
      rounded[i] =
          scale == 0 ? 0 : scale * std::clamp(std::nearbyint(row[i] / scale), -levels, levels - 1);
    }
  }
  return rounded;
}

double dot(const double* a, const double* b, std::int64_t count) {
  return std::inner_product(a, a + count, b, 0.0);
}

void add_to(Values& sum, const Values& term) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += term[i];
}

}  // namespace

ReferenceTransformer::ReferenceTransformer(const Workload& workload, WeightSource source)
    : model_(workload.model), precisions_(workload.precisions), source_(std::move(source)) {}

Values ReferenceTransformer::step(std::uint32_t token) {
  Values x =
      matrix("embedding", 0, model_.vocab_size, model_.hidden_dim, precisions_.lm_head)[token];
  for (int layer = 0; layer < model_.layers; ++layer) {
    add_to(x, attention(layer, norm("attention_norm", layer, x)));
    add_to(x, feed_forward(layer, norm("ffn_norm", layer, x)));
  }
  return project(model_.tied_embeddings ? "embedding" : "lm_head", 0, model_.vocab_size,
                 norm("final_norm", 0, x), precisions_.lm_head);
}

const ReferenceTransformer::Matrix& ReferenceTransformer::matrix(const std::string& name, int layer,
                                                                 std::int64_t rows,
                                                                 std::int64_t cols,
                                                                 const WeightFormat& format) {
  Matrix& cached = matrices_[{name, layer}];
  for (auto row = static_cast<std::int64_t>(cached.size()); row < rows; ++row) {
    std::vector<float> values(cols);
    source_({name, layer, row, cols}, values.data());
    cached.push_back(round_row(values, format));
  }
  return cached;
}

Values ReferenceTransformer::project(const std::string& name, int layer, std::int64_t outputs,
                                     const Values& input, const WeightFormat& format) {
  Values out;
  for (const Values& row : matrix(name, layer, outputs, input.size(), format))
    out.push_back(dot(row.data(), input.data(), input.size()));
  return out;
}

Values ReferenceTransformer::norm(const std::string& name, int layer, Values x) {
  const Values& gain = matrix(name, layer, 1, x.size(), {precisions_.activations})[0];
  const double size = std::sqrt(dot(x.data(), x.data(), x.size()) / x.size() + model_.norm_eps);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] *= gain[i] / size;
  return x;
}

Values ReferenceTransformer::rotate(Values x, std::size_t position) const {
  const std::size_t half = model_.head_dim / 2;
  for (std::size_t head = 0; model_.rotary && head < x.size(); head += 2 * half) {
    for (std::size_t i = 0; i < half; ++i) {
      const double angle = position / std::pow(model_.rope_theta, 2.0 * i / model_.head_dim);
      const double a = x[head + i];
      const double b = x[head + half + i];
      x[head + i] = a * std::cos(angle) - b * std::sin(angle);
      x[head + half + i] = b * std::cos(angle) + a * std::sin(angle);
    }
  }
  return x;
}

Values ReferenceTransformer::attention(int layer, const Values& x) {
  const std::int64_t dim = model_.head_dim;
  Matrix& keys = keys_[layer];
  Matrix& values = values_[layer];
  const std::size_t position = keys.size();
  const Values q =
      rotate(project("q", layer, model_.heads * dim, x, precisions_.weights), position);
  keys.push_back(
      rotate(project("k", layer, model_.kv_heads * dim, x, precisions_.weights), position));
  values.push_back(project("v", layer, model_.kv_heads * dim, x, precisions_.weights));

  Values mixed(q.size());
  for (std::int64_t head = 0; head < model_.heads; ++head) {
    const std::int64_t shared = head * model_.kv_heads / model_.heads * dim;
    Values weights;
    for (const Values& key : keys)
      weights.push_back(std::exp(dot(&q[head * dim], &key[shared], dim) / std::sqrt(dim)));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t past = 0; past <= position; ++past) {
      for (std::int64_t i = 0; i < dim; ++i)
        mixed[head * dim + i] += weights[past] / total * values[past][shared + i];
    }
  }
  return project("o", layer, model_.hidden_dim, mixed, precisions_.weights);
}

Values ReferenceTransformer::feed_forward(int layer, const Values& x) {
  Values gate = project("gate", layer, model_.ffn_dim, x, precisions_.weights);
  const Values up = project("up", layer, model_.ffn_dim, x, precisions_.weights);
  for (std::size_t i = 0; i < gate.size(); ++i)
    gate[i] = gate[i] / (1 + std::exp(-gate[i])) * up[i];
  return project("down", layer, model_.hidden_dim, gate, precisions_.weights);
}

}  // namespace vp_npu::test
