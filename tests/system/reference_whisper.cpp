#include "tests/system/reference_whisper.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <utility>

namespace vp_npu::test {
namespace {

using Rows = std::vector<Values>;

const double kPi = std::acos(-1.0);

Values gelu(Values x) {
  for (double& value : x) value *= std::erfc(-value / std::sqrt(2.0)) / 2;
  return x;
}

Values power_spectrum(const Values& samples, int centre) {
  const int count = static_cast<int>(samples.size());
  Values frame;
  std::vector<std::complex<double>> roots;
  for (int n = 0; n < 400; ++n) {
    int at = std::abs(centre - 200 + n);
    if (at >= count) at = 2 * (count - 1) - at;
    frame.push_back(samples[at] * std::pow(std::sin(kPi * n / 400), 2));
    roots.push_back(std::polar(1.0, -kPi * n / 200));
  }
  Values power;
  for (int bin = 0; bin <= 200; ++bin) {
    std::complex<double> sum;
    for (int n = 0; n < 400; ++n) sum += frame[n] * roots[bin * n % 400];
    power.push_back(std::norm(sum));
  }
  return power;
}

// Slaney's: 3 mel to 200 Hz up to 1 kHz, and then 27 mel to a factor of 6.4.
Values mel_corners(std::int64_t bins) {
  const double top = 15 + 27 * std::log(8.0) / std::log(6.4);
  Values hertz;
  for (int corner = 0; corner < bins + 2; ++corner) {
    const double mel = top * corner / (bins + 1);
    hertz.push_back(mel < 15 ? mel * 200 / 3 : 1000 * std::pow(6.4, (mel - 15) / 27));
  }
  return hertz;
}

Rows log_mel(const Values& samples, std::int64_t bins) {
  const Values corners = mel_corners(bins);
  Rows frames;
  double peak = -10;
  for (int centre = 0; centre < static_cast<int>(samples.size()); centre += 160) {
    const Values power = power_spectrum(samples, centre);
    Values& frame = frames.emplace_back();
    for (int mel = 0; mel < bins; ++mel) {
      const double* corner = &corners[mel];
      double sum = 0;
      for (int bin = 0; bin <= 200; ++bin) {
        const double hertz = 40.0 * bin;
        const double foot = hertz < corner[1] ? corner[0] : corner[2];
        sum += power[bin] * std::max(0.0, (hertz - foot) / (corner[1] - foot));
      }
      frame.push_back(std::log10(std::max(1e-10, 2 * sum / (corner[2] - corner[0]))));
      peak = std::max(peak, frame.back());
    }
  }
  for (Values& frame : frames) {
    for (double& value : frame) value = (std::max(value, peak - 8) + 4) / 4;
  }
  return frames;
}

}  // namespace

ReferenceWhisper::ReferenceWhisper(const Workload& workload, WeightSource source, Values samples)
    : ReferenceTransformer(workload, std::move(source)) {
  const Speech& speech = *workload.speech;
  samples.resize(320 * speech.positions);
  encoded_ =
      convolve("encoder.conv2", convolve("encoder.conv1", log_mel(samples, speech.mel_bins), 1), 2);
  const Matrix& positions = matrix("encoder.position_embedding", 0, speech.positions,
                                   model_.hidden_dim, {precisions_.activations});
  for (std::size_t at = 0; at < encoded_.size(); ++at) add_to(encoded_[at], positions[at]);
  for (int layer = 0; layer < speech.encoder_layers; ++layer) encode_layer(layer);
  for (Values& x : encoded_) x = norm("encoder.final_norm", 0, x);
}

void ReferenceWhisper::listen(int layer, Values& x) {
  const std::int64_t width = model_.hidden_dim;
  Matrix keys;
  Matrix values;
  for (const Values& heard : encoded_) {
    keys.push_back(linear("encoder.cross_k", layer, width, heard));
    values.push_back(linear("encoder.cross_v", layer, width, heard));
  }
  const Values query = linear("cross_q", layer, width, norm("cross_attention_norm", layer, x));
  add_to(x, linear("cross_o", layer, width, attend(query, keys, values)));
}

Values ReferenceWhisper::linear(const std::string& name, int layer, std::int64_t outputs,
                                const Values& input) {
  return project(name, layer, outputs, input, precisions_.weights, /*has_bias=*/true);
}

Rows ReferenceWhisper::convolve(const std::string& name, const Matrix& frames, std::size_t stride) {
  Matrix out;
  for (std::size_t centre = 0; centre < frames.size(); centre += stride) {
    Values patch;
    for (std::size_t channel = 0; channel < frames[0].size(); ++channel) {
      patch.push_back(centre > 0 ? frames[centre - 1][channel] : 0);
      patch.push_back(frames[centre][channel]);
      patch.push_back(centre + 1 < frames.size() ? frames[centre + 1][channel] : 0);
    }
    out.push_back(gelu(linear(name, 0, model_.hidden_dim, patch)));
  }
  return out;
}

void ReferenceWhisper::encode_layer(int layer) {
  const std::int64_t width = model_.hidden_dim;
  const auto heads_of = [&](const char* name) {
    Matrix rows;
    for (const Values& x : encoded_)
      rows.push_back(linear(name, layer, width, norm("encoder.attention_norm", layer, x)));
    return rows;
  };
  const Matrix queries = heads_of("encoder.q");
  const Matrix keys = heads_of("encoder.k");
  const Matrix values = heads_of("encoder.v");
  for (std::size_t at = 0; at < encoded_.size(); ++at) {
    Values& x = encoded_[at];
    add_to(x, linear("encoder.o", layer, width, attend(queries[at], keys, values)));
    const Values up =
        linear("encoder.up", layer, model_.ffn_dim, norm("encoder.ffn_norm", layer, x));
    add_to(x, linear("encoder.down", layer, width, gelu(up)));
  }
}

Values ReferenceWhisper::attend(const Values& query, const Matrix& keys,
                                const Matrix& values) const {
  Values mixed(query.size());
  const std::size_t dim = model_.head_dim;
  for (std::size_t head = 0; head < query.size(); head += dim) {
    double total = 0;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      double score = 0;
      for (std::size_t i = head; i < head + dim; ++i) score += query[i] * keys[at][i];
      const double weight = std::exp(score / std::sqrt(dim));
      for (std::size_t i = head; i < head + dim; ++i) mixed[i] += weight * values[at][i];
      total += weight;
    }
    for (std::size_t i = head; i < head + dim; ++i) mixed[i] /= total;
  }
  return mixed;
}

}  // namespace vp_npu::test
