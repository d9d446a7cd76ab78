#include "compiler/graph_file/operator_writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>
#include <stdexcept>

#include "compiler/graph_file/labels.hpp"
#include "compiler/graph_file/operator_table.hpp"
#include "compiler/graph_file/weight_names.hpp"

namespace vp_npu::graph_file {
namespace {

using Kind = View::Kind;

std::string rotary_text(const ModelShape& model) {
  using Type = RopeScaling::Type;
  constexpr std::array kTypes{"", "linear", "llama3", "per_frequency"};
  const RopeScaling& scaling = model.rope_scaling;
  Line line;
  line.number("theta", model.rope_theta);
  if (model.rotary_dim != model.head_dim) line.raw("dim", std::to_string(model.rotary_dim));
  if (model.local_rope_theta != 0) line.number("local_theta", model.local_rope_theta);
  if (scaling.type != Type::kNone) line.text("scaling", kTypes[static_cast<int>(scaling.type)]);
  if (scaling.type == Type::kLinear || scaling.type == Type::kLlama3)
    line.number("factor", scaling.factor);
  if (scaling.type == Type::kLlama3) {
    line.number("low_freq_factor", scaling.low_freq_factor)
        .number("high_freq_factor", scaling.high_freq_factor)
        .raw("original_max_positions", std::to_string(scaling.original_max_positions));
  }
  if (scaling.attention_factor != 1) line.number("attention_factor", scaling.attention_factor);
  return line.json();
}

std::string kind_of(const Rowwise& work) {
  if (!work.a.is_activation()) return "fill";
  const auto does_it = [&](const OperatorKind& kind) { return kind.opcode == work.opcode; };
  return std::find_if(operator_table().begin(), operator_table().end(), does_it)->name;
}

}  // namespace

Section OperatorWriter::section() const {
  if (is_done() || op().stage > Stage::kLayer) return Section::kAfter;
  return op().stage == Stage::kLayer ? Section::kBlock : Section::kBefore;
}

std::string OperatorWriter::next_line() {
  for (kind_.clear(); kind_.empty(); ++next_) {
    std::visit([this](const auto& work) { write(work); }, op().work);
    if (!kind_.empty()) labels();
  }
  return line_.json();
}

const Rowwise* OperatorWriter::following() const {
  const bool is_last = next_ + 1 == graph_.operators.size();
  return is_last ? nullptr : std::get_if<Rowwise>(&graph_.operators[next_ + 1].work);
}

void OperatorWriter::start(const std::string& kind) {
  first_ = next_;
  kind_ = kind;
  line_ = {};
  line_.text("op", kind);
  if (op().name != kind) line_.text("name", op().name);
}

void OperatorWriter::input(const char* key, const View& view) {
  line_.text(key, references_.reference(view, op().rows));
}

void OperatorWriter::result(const View& out, bool has_usual_type) {
  if (references_.is_named(out.index)) return input("out", out);
  references_.name(out, graph_.operators[first_].name);
  if (out.format.type == DataType::kFp32 && !has_usual_type) line_.text("type", "fp32");
}

void OperatorWriter::weights(Line& line, const std::string& name, const std::string& usual_name,
                             bool recurs) {
  if (name != usual_name)
    line.text("weights", usual_weights(role_ == NetworkRole::kEncoder, name, recurs));
}

void OperatorWriter::labels() {
  const Operator& named = graph_.operators[first_];
  if (role_ == NetworkRole::kDecoder &&
      named.placed_as != usual_placement(kind_, named.name, placed_as_))
    line_.text("placed_as", named.placed_as);
  placed_as_ = named.placed_as;
  for (const Exposed& tensor : graph_.exposed) {
    if (tensor.after >= first_ && tensor.after <= next_ && tensor.name != named.name &&
        is_dump_name(tensor.name, section(), role_ == NetworkRole::kEncoder)) {
      line_.text("dump", tensor.name);
    }
  }
}

void OperatorWriter::write(const Embedding& work) {
  const Constant& table = graph_.constants[work.table];
  start("embed");
  line_.raw("vocabulary", references_.size(table.rows));
  weights(line_, table.parts.front().name, op().name, false);
  if (work.scale != 1) line_.number("scale", work.scale);
  result(work.out);
}

void OperatorWriter::write_parts(const Constant& matrix) {
  std::vector<std::string> parts;
  parts.reserve(matrix.parts.size());
  for (const auto& [name, size] : matrix.parts)
    parts.push_back(Line().text("name", name).raw("cols", references_.size(size)).json());
  line_.raw("parts", fmt::format("[{}]", fmt::join(parts, ", ")));
}

void OperatorWriter::name_parts(const Constant& matrix, const View& out) {
  std::int64_t first = 0;
  for (const auto& [name, size] : matrix.parts) {
    references_.name(out.columns(first, size), name);
    first += size;
  }
}

void OperatorWriter::write(const Projection& work) {
  const Constant& matrix = graph_.constants[work.weights];
  const View& out = work.segments.front().out;
  const std::int64_t channels = graph_.activations[work.in.index].cols;
  const bool has_window = work.in.cols > channels;
  const bool is_stacked = matrix.formula && matrix.parts.size() > 1;
  start(matrix.parts.empty() ? (has_window ? "fourier" : "mel")
        : has_window         ? "conv"
        : is_stacked         ? "cross_cache"
                             : "matmul");
  input("in", work.in);
  if (matrix.parts.size() > 1) {
    write_parts(matrix);
  } else if (kind_ == "fourier") {
    line_.raw("rows", references_.size(op().rows));
  } else if (!references_.is_named(out.index)) {
    line_.raw("cols", references_.size(out.cols));
  }
  if (kind_ == "conv") {
    line_.raw("taps", std::to_string(work.in.cols / channels));
    if (work.in.row_step != 1) line_.raw("stride", std::to_string(work.in.row_step));
  }
  if (matrix.parts.size() == 1) weights(line_, matrix.parts[0].name, op().name, matrix.per_layer);
  if (role_ == NetworkRole::kGemms)
    line_.text("precision", std::string(name_of(matrix.format.stored)));
  if (work.groups.exists()) line_.text("routing", routing_);
  if (const Rowwise* next = following();
      next != nullptr && next->opcode == Opcode::kAdd && next->b.kind == Kind::kBroadcast) {
    line_.raw("bias", "true");
    ++next_;
  }
  if (is_stacked) {
    line_.raw("head_dim", references_.size(graph_.cross_cache.head_dim));
    ++next_;
    return;
  }
  result(out, /*has_usual_type=*/role_ == NetworkRole::kDecoder);
  if (matrix.parts.size() > 1) name_parts(matrix, out);
}

void OperatorWriter::write_operands(const Rowwise& work) {
  if (work.a.is_activation()) input("in", work.a);
  if (work.b.is_activation()) {
    input(holds(operator_named(kind_).keys, "with") ? "with" : "times", work.b);
  } else if (work.b.exists()) {
    const Constant& constant = graph_.constants[work.b.index];
    weights(line_, constant.parts.front().name, op().name, constant.per_layer);
    if (work.b.kind == Kind::kByPosition) line_.raw("by_position", "true");
  }
}

void OperatorWriter::write(const Rowwise& work) {
  if (work.out.is_cache()) (work.out.kind == Kind::kKeys ? keys_ : values_) = work.a;
  if (work.out.is_cache() || work.opcode == Opcode::kRotary) return;
  start(kind_of(work));
  write_operands(work);
  if (work.opcode == Opcode::kRmsNorm || work.opcode == Opcode::kLayerNorm) {
    if (work.unit_cols != work.a.cols) line_.raw("head_dim", references_.size(work.unit_cols));
    line_.number("eps", work.alpha);
  }
  if (work.opcode == Opcode::kSoftCap) line_.number("cap", work.beta);
  if (work.opcode == Opcode::kLog) line_.number("scale", work.alpha).number("least", work.beta);
  result(work.out);
}

void OperatorWriter::write(const Attention& work) {
  const bool is_cross = work.keys.is_cross_cache();
  start(is_cross ? "cross_attention" : "attention");
  input("queries", work.queries);
  if (!is_cross) {
    input("keys", keys_);
    input("values", values_);
  }
  line_.raw("head_dim", references_.size(graph_.cache.head_dim));
  if (work.scale != static_cast<float>(1 / std::sqrt(model_.head_dim)))
    line_.number("scale", work.scale);
  if (work.softcap != 0) line_.number("softcap", work.softcap);
  if (!is_cross && model_.rotary) line_.raw("rotary", rotary_text(model_));
  result(work.out);
}

void OperatorWriter::write(const RangeLimit& work) {
  start("range_limit");
  input("in", work.in);
  line_.number("range", work.range).number("scale", work.scale).number("offset", work.offset);
  result(work.out);
}

void OperatorWriter::write(const Routing& work) {
  start("route");
  routing_ = op().name;
  input("in", work.scores);
  line_.raw("top_k", references_.size(work.weights.cols));
  if (!work.normalises) line_.raw("normalize", "false");
}

void OperatorWriter::write(const Mixture& work) {
  start("mix");
  input("in", work.in);
  result(work.out);
}

void OperatorWriter::write(const Sampling& work) {
  start("sample");
  input("in", work.logits);
}

template <class Work>
void OperatorWriter::write(const Work& /*work*/) {
  throw std::logic_error(op().name + " is lowering's to add, and has no place in a graph's text");
}

}  // namespace vp_npu::graph_file
