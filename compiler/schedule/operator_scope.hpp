// What scheduling one operator works with: the program, its data's addresses, and its engines.
#pragma once

#include <deque>
#include <set>

#include "compiler/schedule/ring.hpp"
#include "compiler/schedule/weight_stream.hpp"
#include "compiler/tiling/search.hpp"

namespace vp_npu {

// What is known only at run time.
struct PassValues {
  Expr weights, activations, kv_cache;  // the regions' addresses
  Expr token_ids, next_token;           // addresses too
  Expr tokens, position;
  Expr layer;
  Expr windowed;       // 1 in a layer with a sliding window, else 0
  Expr last_row;       // of the last pass, for the head
  Expr next_position;  // that of the token which the head chooses
};

// Where a view's first row starts.
struct Location {
  bool in_sram;
  Expr address;
  RowFormat format;
  std::int64_t pitch;           // 0 if one row serves all
  std::int64_t head_pitch = 0;  // in the cache, whose heads lie apart
};

// Operators run one after another, but for the weight stream, which runs ahead. The vector queue
// is the hub: every engine waits for it before an operator, and it waits for them all after.
class OperatorScope {
 public:
  OperatorScope(Program& to, WeightStream& from, const Target& compiled, const PhasePlan& plan,
                const PassValues& values)
      : program(to),
        stream(from),
        target(compiled),
        pass(values),
        dma(compiled.hardware.dma_engines()),
        plan_(plan) {}

  Program& program;
  WeightStream& stream;
  const Target& target;
  const PassValues& pass;
  const DmaRoles dma;

  // Makes the queues take part in this operator. Like `ring`, it belongs outside all loops.
  void join(const Queues& queues);
  // A ring of one queue a stage. It lasts until `finish`.
  Ring& ring(const Queues& stages, std::int64_t slots);
  void finish();

  Location locate(const View& view) const;
  Expr constant_address(std::size_t index) const;

 private:
  const PhasePlan& plan_;
  std::set<QueueId> joined_;
  std::deque<Ring> rings_;
};

}  // namespace vp_npu
