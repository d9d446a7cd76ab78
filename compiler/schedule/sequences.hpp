// The sequences of a pass, by their records in the parameter block.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/schedule/cores.hpp"

namespace vp_npu {

constexpr std::int64_t kWordBytes = 4;
constexpr std::int64_t kAddressBytes = 8;

inline Expr parameter(std::int64_t offset) {
  return Expr::of_register(kParameterRegister) + offset;
}

// Where a pass's tokens go: row r has the position `position` + r in the cache at `kv_cache`.
struct Place {
  Expr kv_cache;
  Expr position;
};

class Sequences {
 public:
  // `count` records, from number `first` on.
  Sequences(Program& program, const Core& core, const Graph& graph, Expr first, std::int64_t count);

  std::int64_t count() const { return count_; }
  Expr number_of(const Expr& sequence) const { return first_ + sequence; }  // in the whole batch
  Expr field(const Expr& sequence, std::int64_t offset) const;
  Expr load(const Expr& sequence, std::int64_t offset, std::int64_t bytes = kWordBytes) const;
  Place place_of(const Expr& sequence) const;

  // Ends a prefill.
  void commit(const Expr& position) const;

  // A decode step starts by writing each running sequence's token. It ends by counting that token,
  // and by marking the sequences that have met a stop token or their end as done.
  void start_step(const Expr& stop_tokens) const;
  void end_step() const;
  Expr are_all_done() const;

 private:
  void each_running(const Program::Body& body) const;

  Program& program_;
  Core core_;
  const Graph& graph_;
  Expr first_;
  std::int64_t count_;
};

}  // namespace vp_npu
