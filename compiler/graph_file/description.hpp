// A workload's graph, checked and with every shape inferred. It knows nothing of precisions,
// lengths or the cache's layout, which lowering adds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace vp_npu::graph_file {

// Where an operator stands in relation to the repeated block.
enum class Section : std::uint8_t { kBefore, kBlock, kAfter };

// Rows are counted only in a network without tokens. With tokens they are 0.
struct Slice {
  std::size_t tensor = 0;
  std::int64_t first_col = 0;
  std::int64_t cols = 0;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::int64_t row_step = 1;

  bool exists() const { return cols != 0; }
  std::int64_t last_row() const { return first_row + (rows == 0 ? 0 : rows - 1) * row_step; }
  bool overlaps(const Slice& other) const {
    return tensor == other.tensor && first_col < other.first_col + other.cols &&
           other.first_col < first_col + cols && first_row <= other.last_row() &&
           other.first_row <= last_row();
  }
  bool operator==(const Slice& other) const {
    return tensor == other.tensor && first_col == other.first_col && cols == other.cols &&
           first_row == other.first_row && rows == other.rows && row_step == other.row_step;
  }
};

// The host lays it out with a row for each patch, as [channel][y][x].
struct Image {
  std::int64_t channels, height, width, patch;
};

struct Tensor {
  std::string name;
  Origin place;
  std::int64_t cols = 0;
  std::int64_t rows = 0;
  DataType type = DataType::kNone;  // none for the workload's activations
  bool is_input = false;
  bool is_output = false;
  std::optional<Image> image;
  std::optional<std::size_t> routing;    // the node by whose choices its rows are sorted
  std::optional<Section> first_section;  // in which an operator uses it
};

// A tensor that a checkpoint must hold.
struct NamedWeights {
  std::string name;  // with its placeholders
  Origin place;
  std::int64_t rows = 1;  // 0 for as many as the context has positions
  std::int64_t cols = 0;
  std::int64_t layers = 0;  // 0 if it is outside the layers
  std::int64_t experts = 1;
  bool is_by_position = false;  // then it may have further rows
  bool is_transposed = false;
};

using Parts = std::vector<ConstantPart>;

struct EmbedNode {
  ConstantPart table;
  float scale = 1;
};

enum class MatmulKind : std::uint8_t { kPlain, kConvolution, kFourier, kMel, kCrossCache };

struct MatmulNode {
  MatmulKind kind = MatmulKind::kPlain;
  Parts parts;
  Parts biases;                          // none, or one for each part
  DataType precision = DataType::kNone;  // none for the workload's
  std::int64_t window = 0;               // elements that a row takes, if it runs on into the next
  std::int64_t stride = 1;
  std::optional<std::size_t> routing;
};

// One opcode of the vector unit. Its operands are the node's inputs, and then `constant`.
struct VectorNode {
  enum class Constant : std::uint8_t { kNone, kRow, kByPosition, kZeros };

  Opcode opcode = Opcode::kConvert;
  Constant constant = Constant::kNone;
  ConstantPart weights{};
  std::optional<ConstantPart> bias;
  std::int64_t unit_cols = 0;  // 0 if it works on single elements
  float alpha = 0;
  float beta = 0;
};

struct Rotary {
  std::int64_t cols = 0;
  double theta = 10000;
  double local_theta = 0;
  RopeScaling scaling;
};

// Its inputs are the queries and then, unless it attends to the encoder, the keys and the values.
struct AttentionNode {
  float scale = 1;
  float softcap = 0;
  bool is_causal = false;
  std::optional<Rotary> rotary;
};

struct RangeLimitNode {
  float range, scale, offset;
};

struct RouteNode {
  Experts experts;
};

struct MixNode {};

struct SampleNode {};

struct Node {
  std::string name;
  Origin place;
  Section section = Section::kBefore;
  std::string placed_as;
  std::string dump;  // the name of its result for --dump
  std::vector<Slice> inputs;
  Slice out;
  std::variant<EmbedNode, MatmulNode, VectorNode, AttentionNode, RangeLimitNode, RouteNode, MixNode,
               SampleNode>
      work;

  template <class Work>
  const Work* as() const {
    return std::get_if<Work>(&work);
  }
};

struct Network {
  std::int64_t rows = 0;     // 0 for one for each token
  bool is_isolated = false;  // each operator runs alone, from DRAM to DRAM
  std::int64_t layers = 1;
  Origin layers_place;
  std::int64_t kv_heads = 0;  // 0 without attention to its own rows
  std::vector<Tensor> tensors;
  std::vector<Node> nodes;  // in the order of execution

  bool has_tokens() const { return rows == 0 && !is_isolated; }
  bool is_whole_width(const Slice& slice) const { return slice.cols == tensors[slice.tensor].cols; }
  bool is_whole(const Slice& slice) const {
    return is_whole_width(slice) && slice.rows == tensors[slice.tensor].rows;
  }
};

struct Description {
  Network main;
  std::optional<Network> encoder;  // of speech, for `main` to attend to
  std::vector<NamedWeights> weights;
  std::int64_t head_dim = 0;  // of all attention
  std::int64_t cross_heads = 0;
  std::int64_t vocabulary = 0;
};

}  // namespace vp_npu::graph_file
