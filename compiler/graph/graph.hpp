// The operator graph: what one pass over some tokens computes, without tiles or addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/graph/row_format.hpp"
#include "compiler/weights/weight_source.hpp"
#include "compiler/workload/workload.hpp"
#include "models/arch/isa/opcodes.hpp"

namespace vp_npu {

// The first three see all tokens of a pass. The head sees the last one of the last pass alone.
// The set-up sees none, and runs once as a launch starts. The last two see all tokens, as these go
// to another executor and come from it.
enum class Stage : std::uint8_t { kInput, kLayer, kOutput, kHead, kSetup, kSend, kReceive };

// Whether the graph may hand its last layers to a GPU, is the GPU's share of those, or holds the
// operators that are placed on one executor.
enum class Offload : std::uint8_t { kNone, kCalls, kServes, kServesParts };

// A matrix with a row for each token of its stage.
struct Activation {
  std::string name;
  Stage stage;
  std::int64_t cols;
  RowFormat format;
  std::int64_t rows = 0;   // if they are not the tokens'
  bool is_pinned = false;  // to bytes of DRAM that it shares with no other
  std::int64_t rows_per_token = 1;
};

// Rows or columns that a checkpoint holds under one name.
struct ConstantPart {
  std::string name;
  std::int64_t size;
};

// A matrix that is known before the run. A row of weights is one output channel.
struct Constant {
  std::string name;
  std::int64_t rows;
  std::int64_t cols;
  WeightFormat format;
  std::vector<ConstantPart> parts;
  bool parts_are_columns = false;
  std::function<void(const WeightSource&, std::int64_t row, float* values)> formula;  // or parts
  bool per_layer = false;
  bool in_panels = false;               // stored for the MAC array, not row by row
  std::int64_t input_block_cols = 0;    // of what it multiplies; a panel splits no such block
  std::int64_t windowed_first_row = 0;  // by position: where windowed layers find position 0
  std::int64_t experts = 1;  // each has a matrix of this shape, and a part holds all their rows
  bool in_adapter = false;   // a launch may name another place for it
};

// One layer's keys, and likewise its values.
struct CacheShape {
  std::int64_t heads = 0;
  std::int64_t positions = 0;
  std::int64_t head_dim = 0;
  RowFormat format;
  std::int64_t sequences = 1;        // each has a cache of its own
  std::int64_t block_positions = 1;  // decode reads whole blocks
  bool is_kept = true;               // else one layer's place serves all in turn
  std::int64_t chunk_tokens = 0;     // of the smart_mask layout; 0 for the static one
  bool in_sram = false;              // at the top of core 0's

  bool is_smart_mask() const { return chunk_tokens != 0; }
  // These layouts read positions that nothing has written yet, and need zeros there.
  bool needs_zeros() const { return block_positions > 1 || is_smart_mask(); }
};

// Columns of a matrix, with a row for each token.
struct View {
  enum class Kind : std::uint8_t {
    kNone,
    kActivation,
    kLastToken,   // the head's view of an earlier stage's activation
    kBroadcast,   // a constant of one row
    kRowScales,   // a constant's, as one row
    kByPosition,  // a constant with a row for each position
    kKeys,
    kValues,
  };

  static constexpr std::size_t kCrossCache = 1;

  Kind kind = Kind::kNone;
  std::size_t index = 0;  // of the activation, the constant or the cache
  std::int64_t first_col = 0;
  std::int64_t cols = 0;
  RowFormat format;
  // Of a pinned activation. A view that is wider than it runs on into the rows that follow.
  std::int64_t first_row = 0;
  std::int64_t row_step = 1;

  bool exists() const { return kind != Kind::kNone; }
  bool is_activation() const { return kind == Kind::kActivation || kind == Kind::kLastToken; }
  bool is_cache() const { return kind == Kind::kKeys || kind == Kind::kValues; }
  bool is_cross_cache() const { return is_cache() && index == kCrossCache; }
  bool is_by_position() const { return is_cache() || kind == Kind::kByPosition; }
  bool has_rows_of(const View& other) const {
    return kind == other.kind && index == other.index && first_row == other.first_row &&
           row_step == other.row_step;
  }
  bool is_same(const View& other) const {
    return has_rows_of(other) && first_col == other.first_col && cols == other.cols;
  }
  bool is_one_row() const { return kind == Kind::kBroadcast || kind == Kind::kRowScales; }
  View columns(std::int64_t first, std::int64_t count) const {
    return {kind, index, first_col + first, count, format, first_row, row_step};
  }
  std::int64_t bytes(std::int64_t count) const { return format.bytes(count); }
};

// Looks each token up in a constant.
struct Embedding {
  View out;
  std::size_t table;
  float scale;
};

// One vector opcode on every row. Tiles hold whole units of columns; a `b` or `c` that is no wider
// than a unit serves all.
struct Rowwise {
  Opcode opcode;
  View out, a, b, c;
  std::int64_t unit_cols = 1;
  float alpha = 0;
  float beta = 0;
};

// A row-wise operator on a projection's sums, which stand for its `a` and `out`.
struct Step {
  Rowwise op;
  std::size_t part = 0;
  bool reads_second_part = false;  // as its `b`
};

constexpr std::size_t kMostSteps = 5;

// Output channels of a projection that go through the same steps, the last of which writes `out`.
struct Segment {
  View out;
  std::vector<std::int64_t> first_rows;  // in the weights, of its one part or two
  std::vector<Step> steps;

  std::int64_t unit_cols() const;
};

// in * transpose(weights)
struct Projection {
  View in;
  std::size_t weights;
  std::vector<Segment> segments;
  std::optional<Rowwise> norm;  // the operator before, if only this one reads its result
  // With Routing's `groups`, each group of rows takes its expert's weights. With its `sources`, the
  // rows are gathered from `in`, which is pinned and has one for each token.
  View groups, sources;
};

// Chooses each token's experts, and sorts all choices by expert. It writes the four pinned views.
// The first three have a column for each choice, and are used as flat lists.
struct Routing {
  View weights;  // fp32: of each choice
  View places;   // int32: where each choice stands in the sorted order
  View sources;  // int32: the token of each sorted choice
  View groups;   // int32: one row, see ExpertTable
  View scores;   // fp32, with a column for each expert
  bool normalises;
};

// Sums each token's rows of `in`, which is pinned and in Routing's order, times their weights.
struct Mixture {
  View out, in, places, weights;
};

// Attention over a cache, which already holds this pass's tokens or those of the audio.
struct Attention {
  View out, queries, keys, values;
  std::int64_t heads_per_kv_head;
  float scale;
  float softcap;
  bool is_causal = true;  // else every token sees all positions of the cache
};

// The next four are smart_mask's. This one writes what each token of the pass may attend to.
struct MaskWrite {
  View out;
  std::int64_t window;  // 0 for none
};

// Attention over the whole cache and then the pass's own keys and values, under a stored mask.
struct MaskedAttention {
  Attention inner;
  View mask;
  View window_mask;  // for the windowed layers, if others are not
};

// Adds the pass's real tokens to the cache.
struct CacheAppend {
  View keys, values;
};

// Brings the cached keys to the phase's pitch, unless they have it.
struct KeyRearrangement {};

// Chooses the next token.
struct Sampling {
  View logits;
  SamplingRule rule;
  View allowed;    // if some tokens are suppressed: a row for each TokenRule, with 0 for those
  View token_ids;  // if the logits are those of a subset
};

// Gives each beam the cache of the beam that it continues.
struct CacheReorder {};

// out = scale * max(in, the largest of all rows - range) + offset
struct RangeLimit {
  View out, in;
  float range, scale, offset;
};

// Stands for operators in a row that another executor runs.
struct Call {
  Executor executor;
  std::int64_t part;        // their number there
  std::vector<View> views;  // the activations that they share with any others
  bool takes_all_layers;    // they are a whole layer, so one call serves all layers
};

struct Operator {
  std::string name;
  Stage stage;
  std::variant<Embedding, Projection, Rowwise, Attention, Sampling, MaskWrite, MaskedAttention,
               CacheAppend, KeyRearrangement, CacheReorder, RangeLimit, Call, Routing, Mixture>
      work;
  std::int64_t rows = 0;  // if they are not the tokens'
  std::string placed_as;  // the name in `model.placement` that moves it
  std::int64_t part = 0;  // on another executor than the NPU: the call that runs it
  std::int64_t rows_per_token = 1;
};

// A tensor that --dump can write once operator `after` has run.
struct Exposed {
  std::string name;
  std::size_t after;
  View view;  // none for attention's mask
};

// An activation that the host writes before a pass without tokens, or reads after it.
struct GraphEnd {
  std::size_t activation;
  bool is_input;
};

struct Graph {
  std::int64_t layers = 0;
  std::vector<LayerRun> layer_runs;
  Windows windows;
  CacheShape cache;
  CacheShape cross_cache;  // the audio's keys and values, which the beams of a stream share
  std::int64_t beams = 1;  // above 1, sampling leaves its candidates for the host to rank
  bool overlaps_dma = true;
  std::vector<Activation> activations;
  std::vector<Constant> constants;
  std::vector<Operator> operators;  // in the order of execution
  std::size_t logits = 0;           // the activation that the host reads; an encoder's audio
  std::optional<Quantisation> logits_quantisation;
  std::vector<Exposed> exposed;
  Offload offload = Offload::kNone;
  std::vector<GraphEnd> ends;

  const CacheShape& cache_of(const View& view) const {
    return view.is_cross_cache() ? cross_cache : cache;
  }
  std::int64_t layers_to_run() const;
  bool runs_layer(std::int64_t layer) const;
};

// Everything that the operator reads or writes, weights aside.
std::vector<View> views_of(const Operator& op);

}  // namespace vp_npu
