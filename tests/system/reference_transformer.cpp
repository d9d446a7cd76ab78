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

// docs/real-models/precision.md defines the integer formats.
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

double capped(double value, double cap) {
  return cap == 0 ? value : cap * std::tanh(value / cap);
}

double activate(Nonlinearity kind, double x) {
  if (kind == Nonlinearity::kSwiglu) return x / (1 + std::exp(-x));
  if (kind == Nonlinearity::kGelu) return x / 2 * (1 + std::erf(x / std::sqrt(2.0)));
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0)) * (x + 0.044715 * x * x * x)));
}

template <class Apply>
Values widen_and_narrow(const ModelShape& model, const Values& x, const Apply& apply) {
  const Nonlinearity kind = model.nonlinearity;
  const bool gated = kind == Nonlinearity::kSwiglu || kind == Nonlinearity::kGeglu;
  const Values gate = apply("gate", model.ffn_dim, x);
  Values up = apply("up", model.ffn_dim, x);
  for (std::size_t i = 0; i < up.size(); ++i)
    up[i] = gated ? activate(kind, gate[i]) * up[i] : activate(kind, up[i]);
  return apply("down", model.hidden_dim, up);
}

}  // namespace

ReferenceTransformer::ReferenceTransformer(const Workload& workload, WeightSource source)
    : model_(workload.model),
      precisions_(workload.precisions),
      lora_(workload.lora),
      source_(std::move(source)) {
  for (const auto [first, count] : workload.layer_runs) {
    for (int layer = first; layer < first + count; ++layer) layers_.push_back(layer);
  }
}

Values ReferenceTransformer::step(std::uint32_t token) {
  Values x =
      matrix("embedding", 0, model_.vocab_size, model_.hidden_dim, precisions_.lm_head)[token];
  for (double& value : x) value *= model_.embedding_scale;
  if (model_.learned_positions) {
    const std::size_t position = keys_[layers_.front()].size();
    add_to(x, matrix("position_embedding", 0, position + 1, x.size(),
                     {precisions_.activations})[position]);
  }
  for (const int layer : layers_) {
    const Values mixed = attention(layer, norm("attention_norm", layer, x));
    add_to(x, model_.post_norms ? norm("post_attention_norm", layer, mixed) : mixed);
    listen(layer, x);
    const Values fed = feed_forward(layer, norm("ffn_norm", layer, x));
    add_to(x, model_.post_norms ? norm("post_ffn_norm", layer, fed) : fed);
  }
  Values logits = project(model_.tied_embeddings ? "embedding" : "lm_head", 0, model_.vocab_size,
                          norm("final_norm", 0, x), precisions_.lm_head);
  for (double& logit : logits) logit = capped(logit, model_.logit_softcap);
  return logits;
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

const Values& ReferenceTransformer::vector(const std::string& name, int layer, std::int64_t size) {
  return matrix(name, layer, 1, size, {precisions_.activations})[0];
}

Values ReferenceTransformer::project(const std::string& name, int layer, std::int64_t outputs,
                                     const Values& input, const WeightFormat& format,
                                     bool has_bias) {
  Values out;
  for (const Values& row : matrix(name, layer, outputs, input.size(), format))
    out.push_back(dot(row.data(), input.data(), input.size()));
  if (has_bias) add_to(out, vector(name + "_bias", layer, outputs));
  if (lora_.targets.count(name) != 0) {
    const WeightFormat exact{precisions_.activations};
    add_to(out, project(name + "_lora_b", layer, outputs,
                        project(name + "_lora_a", layer, lora_.rank, input, exact), exact));
  }
  return out;
}

Values ReferenceTransformer::norm(const std::string& name, int layer, Values x) {
  const bool centres = model_.norm == Norm::kLayer;
  const double mean = centres ? std::accumulate(x.begin(), x.end(), 0.0) / x.size() : 0;
  for (double& value : x) value -= mean;
  const Values& gain = vector(name, layer, x.size());
  const double size = std::sqrt(dot(x.data(), x.data(), x.size()) / x.size() + model_.norm_eps);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] *= gain[i] / size;
  if (centres) add_to(x, vector(name + "_bias", layer, x.size()));
  return x;
}

Values ReferenceTransformer::norm_heads(const std::string& name, int layer, Values x) {
  const std::int64_t dim = model_.head_dim;
  for (std::size_t head = 0; model_.qk_norm && head < x.size(); head += dim) {
    const double size = std::sqrt(dot(&x[head], &x[head], dim) / dim + model_.norm_eps);
    for (std::int64_t i = 0; i < dim; ++i) x[head + i] *= vector(name, layer, dim)[i] / size;
  }
  return x;
}

bool ReferenceTransformer::is_windowed(int layer) const {
  const auto [positions, full_every] = model_.windows;
  return positions != 0 && (full_every == 0 || (layer + 1) % full_every != 0);
}

// Llama 3's scaling is left to the conformance tests.
Values ReferenceTransformer::rotate(Values x, int layer, std::size_t position) {
  const bool local = is_windowed(layer) && model_.local_rope_theta != 0;
  const double theta = local ? model_.local_rope_theta : model_.rope_theta;
  const RopeScaling scaling = local ? RopeScaling{} : model_.rope_scaling;
  const std::size_t half = model_.rotary_dim / 2;
  for (std::size_t head = 0; model_.rotary && head < x.size(); head += model_.head_dim) {
    for (std::size_t i = 0; i < half; ++i) {
      double angle = position / scaling.factor / std::pow(theta, 2.0 * i / model_.rotary_dim);
      if (scaling.type == RopeScaling::Type::kPerFrequency)
        angle /= matrix("rope_divisors", 0, 1, half, {DataType::kFp32})[0][i];
      const double a = scaling.attention_factor * x[head + i];
      const double b = scaling.attention_factor * x[head + half + i];
      x[head + i] = a * std::cos(angle) - b * std::sin(angle);
      x[head + half + i] = b * std::cos(angle) + a * std::sin(angle);
    }
  }
  return x;
}

Values ReferenceTransformer::attention(int layer, const Values& x) {
  const std::int64_t dim = model_.head_dim;
  const auto heads_of = [&](const char* name, std::int64_t heads) {
    return project(name, layer, heads * dim, x, precisions_.weights, model_.biases.qkv);
  };
  Matrix& keys = keys_[layer];
  Matrix& values = values_[layer];
  const auto position = static_cast<std::int64_t>(keys.size());
  const Values q =
      rotate(norm_heads("q_norm", layer, heads_of("q", model_.heads)), layer, position);
  keys.push_back(
      rotate(norm_heads("k_norm", layer, heads_of("k", model_.kv_heads)), layer, position));
  values.push_back(heads_of("v", model_.kv_heads));

  Values mixed(q.size());
  for (std::int64_t head = 0; head < model_.heads; ++head) {
    const std::int64_t shared = head * model_.kv_heads / model_.heads * dim;
    Values weights;
    for (std::int64_t past = 0; past <= position; ++past) {
      const double score = dot(&q[head * dim], &keys[past][shared], dim) * model_.attention_scale;
      const bool hidden = is_windowed(layer) && position - past >= model_.windows.positions;
      weights.push_back(hidden ? 0 : std::exp(capped(score, model_.attention_softcap)));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::int64_t past = 0; past <= position; ++past) {
      for (std::int64_t i = 0; i < dim; ++i)
        mixed[head * dim + i] += weights[past] / total * values[past][shared + i];
    }
  }
  return project("o", layer, model_.hidden_dim, mixed, precisions_.weights, model_.biases.output);
}

Values ReferenceTransformer::feed_forward(int layer, const Values& x) {
  if (model_.experts.count != 0) return mix_experts(layer, x);
  return widen_and_narrow(
      model_, x, [&](const char* name, std::int64_t outputs, const Values& input) {
        return project(name, layer, outputs, input, precisions_.weights, model_.biases.ffn);
      });
}

Values ReferenceTransformer::mix_experts(int layer, const Values& x) {
  const Experts& experts = model_.experts;
  const bool is_int4 = precisions_.weights.stored == DataType::kInt4;
  const Values scores = project("router", layer, experts.count, x,
                                is_int4 ? WeightFormat{DataType::kInt8} : precisions_.weights);
  std::vector<std::int64_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return scores[a] > scores[b]; });
  double total = 0;
  for (std::int64_t rank = 0; rank < (experts.normalises ? experts.per_token : experts.count);
       ++rank)
    total += std::exp(scores[order[rank]]);

  Values sum(x.size());
  order.resize(experts.per_token);
  for (const std::int64_t expert : order) {
    const auto apply = [&](const std::string& name, std::int64_t outputs, const Values& input) {
      const Values all =
          project("expert_" + name, layer, experts.count * outputs, input, precisions_.weights);
      return Values(all.begin() + expert * outputs, all.begin() + (expert + 1) * outputs);
    };
    const Values result = widen_and_narrow(model_, x, apply);
    for (std::size_t i = 0; i < sum.size(); ++i)
      sum[i] += std::exp(scores[expert]) / total * result[i];
  }
  return sum;
}

}  // namespace vp_npu::test
