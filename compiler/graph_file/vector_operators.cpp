// The operators that take each row through the vector unit.
#include <fmt/core.h>

#include "compiler/graph_file/operator_table.hpp"
#include "models/arch/isa/formats.hpp"

namespace vp_npu::graph_file {
namespace {

constexpr double kUsualEpsilon = 1e-5;
constexpr double kTiniest = 1e-30;

// Reads "in", and lets `complete` read the rest.
template <class Complete>
void read_vector(NodeReader& reader, const Complete& complete) {
  const Slice in = reader.read("in");
  VectorNode work{operator_named(reader.entry.kind).opcode};
  complete(work, in);
  reader.node.work = work;
  reader.write_like(in);
}

void take_row(NodeReader& reader, VectorNode& work, std::int64_t cols) {
  work.constant = VectorNode::Constant::kRow;
  work.weights = {reader.weights(reader.fields, reader.entry.name, {"", {}, 1, cols}), cols};
}

void take_positions(NodeReader& reader, VectorNode& work, const Slice& in) {
  reader.require_positions();
  reader.require_unrouted("in", in);
  NamedWeights table{"", {}, in.rows, in.cols};
  table.is_by_position = true;
  work.constant = VectorNode::Constant::kByPosition;
  work.weights = {reader.weights(reader.fields, reader.entry.name, table), in.rows};
}

float read_scale(const Fields& fields) {
  const auto scale =
      static_cast<float>(fields.real_or(1, "scale", -kLargestFactor, kLargestFactor));
  if (scale == 0) fields.refuse("scale", "nothing would be left", "use fill for zeros");
  return scale;
}

float read_offset(const Fields& fields) {
  return static_cast<float>(fields.real_or(0, "offset", -kLargestFactor, kLargestFactor));
}

}  // namespace

void read_arithmetic(NodeReader& reader) {
  const Fields& fields = reader.fields;
  read_vector(reader, [&](VectorNode& work, const Slice& in) {
    for (const char* key : {"weights", "by_position"}) fields.refuse_both(key, "with");
    if (fields.flag("by_position", false)) {
      take_positions(reader, work, in);
    } else if (fields.has("weights")) {
      take_row(reader, work, in.cols);
    } else {
      reader.read_beside("with", in, in.cols);
    }
  });
}

void read_activation(NodeReader& reader) {
  read_vector(reader, [&](VectorNode& /*work*/, const Slice& in) {
    if (reader.fields.has("times")) reader.read_beside("times", in, in.cols);
  });
}

void read_relu(NodeReader& reader) {
  read_vector(reader, [](VectorNode& work, const Slice& /*in*/) {
    work.constant = VectorNode::Constant::kZeros;
    work.weights.size = 1;
  });
}

void read_norm(NodeReader& reader) {
  const Fields& fields = reader.fields;
  read_vector(reader, [&](VectorNode& work, const Slice& in) {
    work.unit_cols = fields.has("head_dim") ? fields.size("head_dim") : in.cols;
    if (in.cols % work.unit_cols != 0) {
      fields.refuse("head_dim", fmt::format("it does not divide the input's {} columns", in.cols),
                    "change one of the two");
    }
    work.alpha = static_cast<float>(fields.real_or(kUsualEpsilon, "eps", kTiniest, 1));
    take_row(reader, work, work.unit_cols);
    if (const auto bias = reader.bias(fields, work.opcode == Opcode::kLayerNorm, in.cols))
      work.bias = {*bias, in.cols};
  });
}

void read_convert(NodeReader& reader) {
  read_vector(reader, [&](VectorNode& work, const Slice& /*in*/) {
    if (reader.fields.has("scale")) work.alpha = read_scale(reader.fields);
    work.beta = read_offset(reader.fields);
  });
}

void read_softcap(NodeReader& reader) {
  read_vector(reader, [&](VectorNode& work, const Slice& /*in*/) {
    work.beta = static_cast<float>(reader.fields.real("cap", kTiniest, kLargestFactor));
  });
}

void read_log(NodeReader& reader) {
  read_vector(reader, [&](VectorNode& work, const Slice& /*in*/) {
    work.alpha = read_scale(reader.fields);
    work.beta = static_cast<float>(reader.fields.real_or(kTiniest, "least", kTiniest, 1));
  });
}

void read_fill(NodeReader& reader) {
  const Slice out = reader.scope.find(reader.fields, "out");
  VectorNode work{Opcode::kConvert, VectorNode::Constant::kZeros, {"", out.cols}};
  if (reader.fields.has("weights")) take_row(reader, work, out.cols);
  reader.node.work = work;
  reader.write_like(out);
}

void read_range_limit(NodeReader& reader) {
  const Fields& fields = reader.fields;
  if (reader.network.has_tokens())
    reader.refuse("it needs all rows at once, and tokens come in passes", "leave it out");
  const Slice in = reader.read("in");
  reader.node.work = RangeLimitNode{static_cast<float>(fields.real("range", 0, kLargestFactor)),
                                    read_scale(fields), read_offset(fields)};
  reader.require_unrouted("in", in);
  reader.require_floats("in", in);
  checked_size(in.cols, fields.place("in"), kLargestTile);
  reader.write_like(in);
}

}  // namespace vp_npu::graph_file
