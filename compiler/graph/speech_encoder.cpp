// The Fourier transform and the convolutions are projections of overlapping rows.
#include "compiler/graph/speech_encoder.hpp"

#include <cmath>
#include <utility>

#include "compiler/graph/formula_weights.hpp"
#include "compiler/graph/layer_builder.hpp"
#include "compiler/graph/mel_tables.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kTaps = 3;  // of both convolutions
constexpr RowFormat kExact{DataType::kFp32};

// Whisper keeps 8 decades of power below the window's peak, and maps them to about [-1, 1].
constexpr float kLeastPower = 1e-10F;
constexpr float kDecades = 8;
constexpr float kScale = 0.25F;
constexpr float kOffset = 1;

// Row r of the result is `cols` elements from the start of row r * `step`.
View overlapping(View view, std::int64_t cols, std::int64_t step = 1) {
  view.cols = cols;
  view.first_row = 0;
  view.row_step = step;
  return view;
}

class EncoderBuilder : LayerBuilder {
 public:
  explicit EncoderBuilder(const Workload& workload)
      : LayerBuilder(workload),
        model_(workload.model),
        speech_(*workload.speech),
        precisions_(workload.precisions) {
    graph.layers = speech_.encoder_layers;
    graph.layer_runs = {{0, graph.layers}};
    graph.cache = {model_.kv_heads, speech_.positions, model_.head_dim, {precisions_.activations}};
    graph.cache.is_kept = false;
  }

  Graph build() && {
    const View mel = log_mel();
    const std::vector<Exposed> exposed = graph.exposed;  // other names are the decoder's
    const View hidden = convolutions(mel);
    add_positions(hidden, speech_.positions);

    stage = Stage::kLayer;
    add_self_attention(hidden, /*is_causal=*/false);
    add_feed_forward(hidden);

    stage = Stage::kOutput;
    const View encoded = norm_for_projection("final_norm", hidden);
    const std::int64_t cols = model_.kv_heads * model_.head_dim;
    const Parts parts{{"cross_k", cols}, {"cross_v", cols}};
    const std::string name = "cross_kv_proj";
    fill_cross_cache(name, encoded, matrix(name, encoded.cols, precisions_.weights, parts),
                     model_.biases.qkv ? biases_of(parts) : Parts());
    graph.exposed = exposed;
    for (Operator& op : graph.operators) op.placed_as = "encoder";
    return std::move(graph);
  }

 private:
  View log_mel() {
    rows = ceil_div(speech_.padded_samples(), kHopSamples);
    const View audio = activation("audio", kHopSamples, kExact);
    graph.logits = audio.index;

    rows = speech_.frames();
    const View spectrum = apply(fourier_table(), overlapping(audio, kFrameSamples));
    const View power = activation("power", kSpectrumBins, kExact);
    add_elementwise("power", Opcode::kPower, power, spectrum.columns(0, kSpectrumBins),
                    spectrum.columns(kSpectrumBins, kSpectrumBins));
    const View mel = apply(mel_filters(speech_.mel_bins), power);
    add("log", Rowwise{Opcode::kLog, mel, mel, {}, {}, 1, 1 / std::log(10.0F), kLeastPower});
    const View out = padded("log_mel", speech_.mel_bins, {precisions_.activations});
    add("range_limit", RangeLimit{out, mel, kDecades, kScale, kOffset});
    expose("log_mel", out);
    return out;
  }

  View apply(const Constant& table, const View& input) {
    graph.constants.push_back(table);
    const View out = activation(table.name, table.rows, kExact);
    add(table.name, projection(out, input, graph.constants.size() - 1));
    return out;
  }

  // A row for each frame, between two rows of zeros.
  View padded(const std::string& name, std::int64_t cols, const RowFormat& format) {
    rows = speech_.frames() + 2;
    View frames = activation(name, cols, format);
    rows = 2;
    add_elementwise(name + "_padding", Opcode::kConvert,
                    overlapping(frames, cols, speech_.frames() + 1),
                    broadcast(row_of_zeros(name + "_zeros", cols)));
    rows = speech_.frames();
    frames.first_row = 1;
    return frames;
  }

  View convolutions(const View& mel) {
    const std::int64_t width = model_.hidden_dim;
    const View features = padded("features", width, input_format(width));
    add_elementwise("conv1_activation", Opcode::kGelu, features, convolve("conv1", mel, 1));
    rows = 0;
    const View sums = convolve("conv2", features, kFramesPerPosition);
    const View hidden = activation("hidden", width);
    add_elementwise("conv2_activation", Opcode::kGelu, hidden, sums);
    return hidden;
  }

  View convolve(const std::string& name, const View& frames, std::int64_t stride) {
    const std::int64_t channels = frames.cols;
    const std::size_t weights = graph.constants.size();
    const View out = project(name, overlapping(frames, kTaps * channels, stride),
                             {{name, model_.hidden_dim}}, /*has_bias=*/true);
    put_taps_first(graph.constants[weights], channels);
    return out;
  }

  const ModelShape& model_;
  const Speech& speech_;
  const Precisions& precisions_;
};

}  // namespace

Graph build_speech_encoder(const Workload& workload) {
  return EncoderBuilder(workload).build();
}

}  // namespace vp_npu
