// The operator graph: what one pass over some tokens computes, without tiles or addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/workload/workload.hpp"
#include "models/arch/isa/opcodes.hpp"

namespace vp_npu {

// Input and layer operators see all tokens of a pass. The head sees the last one alone.
enum class Stage : std::uint8_t { kInput, kLayer, kHead };

// A matrix with a row for each token of its stage.
struct Activation {
  std::string name;
  Stage stage;
  std::int64_t cols;
  DataType type;
};

// Rows that a checkpoint holds under one name.
struct ConstantPart {
  std::string name;
  std::int64_t rows;
};

// A matrix that is known before the run. A row of weights is one output channel.
struct Constant {
  std::string name;
  std::int64_t rows;
  std::int64_t cols;
  WeightFormat format;
  bool per_layer = false;
  bool in_panels = false;  // stored for the MAC array, not row by row
  std::vector<ConstantPart> parts;
  std::function<void(std::int64_t row, float* values)> formula;  // instead of parts
};

// One layer's keys, and likewise its values.
struct CacheShape {
  std::int64_t heads = 0;
  std::int64_t positions = 0;
  std::int64_t head_dim = 0;
  DataType type = DataType::kNone;
};

// Columns of a matrix, with a row for each token.
struct View {
  enum class Kind : std::uint8_t {
    kNone,
    kActivation,
    kLastToken,   // the head's view of an earlier stage's activation
    kBroadcast,   // a constant of one row
    kByPosition,  // a constant with a row for each position
    kKeys,
    kValues,
  };

  Kind kind = Kind::kNone;
  std::size_t index = 0;  // of the activation or constant
  std::int64_t first_col = 0;
  std::int64_t cols = 0;
  DataType type = DataType::kNone;

  bool exists() const { return kind != Kind::kNone; }
  bool is_activation() const { return kind == Kind::kActivation || kind == Kind::kLastToken; }
  bool is_cache() const { return kind == Kind::kKeys || kind == Kind::kValues; }
  View columns(std::int64_t first, std::int64_t count) const {
    return {kind, index, first_col + first, count, type};
  }
};

// Looks each token up in a constant.
struct Embedding {
  View out;
  std::size_t table;
};

// out = in * transpose(weights)
struct Projection {
  View out, in;
  std::size_t weights;
};

// One vector opcode on every row. Tiles hold whole units of columns; a `b` of one unit serves all.
struct Rowwise {
  Opcode opcode;
  View out, a, b;
  std::int64_t unit_cols = 1;
  float alpha = 0;
};

// Causal attention over the cache, which already holds this pass's tokens.
struct Attention {
  View out, queries, keys, values;
  std::int64_t heads_per_kv_head;
  float scale;
};

// Chooses the next token.
struct Sampling {
  View logits;
};

struct Operator {
  std::string name;
  Stage stage;
  std::variant<Embedding, Projection, Rowwise, Attention, Sampling> work;
};

struct Graph {
  std::int64_t layers = 0;
  CacheShape cache;
  std::vector<Activation> activations;
  std::vector<Constant> constants;
  std::vector<Operator> operators;  // in the order of execution
  std::size_t logits = 0;           // the activation that the host may read
};

// Everything that the operator reads or writes, weights aside.
std::vector<View> views_of(const Operator& op);

}  // namespace vp_npu
