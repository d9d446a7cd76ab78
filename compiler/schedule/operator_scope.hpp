// What scheduling one operator on one core works with: the program, its data's addresses, and its
// engines.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "compiler/schedule/sequences.hpp"
#include "compiler/schedule/weight_stream.hpp"
#include "compiler/tiling/search.hpp"

namespace vp_npu {

// What is known only at run time.
struct PassValues {
  Expr weights, activations;  // the regions' addresses
  Expr adapter;               // the weights' address that puts the adapter where it lies
  Expr token_ids;             // an address too
  std::int64_t token_pitch = kWordBytes;
  Expr tokens;
  std::optional<Expr> real_tokens;  // if the rest of them are padding
  Place place;                      // unless each row is a sequence of its own
  Expr tokens_done;                 // by earlier passes of the launch
  Span layers;                      // of the launch
  Expr layer;
  Expr windowed;       // 1 in a layer with a sliding window, else 0
  Expr last_row;       // of the last pass, for the head
  Expr tokens_before;  // past the sequence's recorded position: the head chooses the next one
};

// What outlives operators.
struct CoreProgram {
  Core core;
  Program& program;
  WeightStream& stream;
  const Sequences& sequences;
  const Target& target;
  const PhasePlan& plan;
  const PassValues& pass;
};

// Where a view's first row starts.
struct Location {
  bool in_sram;
  Expr address;
  RowFormat format;
  std::int64_t pitch;           // 0 if one row serves all
  std::int64_t head_pitch = 0;  // in the cache, whose heads lie apart
  // Of a spread activation, whose `address` is that of its block on each core:
  std::int64_t core_rows = 0;
  Expr first_row;
};

// Operators run one after another, but for the weight stream, which runs ahead. The vector queue
// is the hub: every engine waits for it before an operator, and it waits for them all after. The
// cores' hubs meet as each operator starts.
class OperatorScope : public CoreProgram {
 public:
  OperatorScope(const CoreProgram& shared, const Tiling& tiling);

  const DmaRoles dma;
  Expr expert;  // whose constants are meant

  // Makes the queues take part in this operator. Like `ring`, it belongs outside all loops.
  void join(const Queues& queues);
  // A ring of one queue a stage. It lasts until `finish`.
  Ring& ring(const Queues& stages, std::int64_t slots);
  // The cores that divide the tokens also share the stream's tiles.
  void share_stream();
  void finish();

  // Of the shares into which the cores divide columns or heads.
  std::int64_t shares() const { return core.count / tiling_.token_ways; }
  std::int64_t share() const { return core.index / tiling_.token_ways; }
  // For each tile of tokens: this core's, which may be empty, and those of its whole share.
  void each_rows(const Expr& tokens, const std::function<void(const Span&, const Span&)>& visit);

  // How many of those rows are not padding. They come first.
  Expr real_tokens(const Span& rows) const;
  // A product with `rows_per_token` for each of `tokens`, in which padding is no useful work.
  void matmul(const MatmulOf<Expr>& product, const Span& tokens,
              std::int64_t rows_per_token = 1) const;

  // That of the sequence to which the row belongs.
  Place place_of(const Expr& row) const;
  Location locate(const View& view) const { return locate(view, pass.place); }
  Location locate(const View& view, const Place& place) const;
  Expr constant_address(std::size_t index) const;

 private:
  const Tiling& tiling_;
  std::set<QueueId> joined_;
  std::deque<Ring> rings_;
};

}  // namespace vp_npu
