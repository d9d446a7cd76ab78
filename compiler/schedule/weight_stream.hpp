// The ring that brings weights, keys and values to the MAC array. It lasts for a whole phase.
#pragma once

#include "compiler/schedule/cores.hpp"
#include "compiler/schedule/ring.hpp"
#include "compiler/tiling/dma_roles.hpp"
#include "compiler/tiling/tiling.hpp"

namespace vp_npu {

// `runs` runs of `rows` rows each, the rows of a run one after another.
struct StreamTile {
  Expr source;
  Expr rows;
  std::int64_t row_bytes;
  Expr runs = 1;
  std::int64_t source_pitch = 0;
  std::int64_t slot_pitch = 0;
};

class WeightStream {
 public:
  WeightStream(Program& program, const Core& core, const DmaRoles& dma, const Buffer& buffer);

  const Queues& lanes() const { return lanes_; }

  // A slot is acquired, loaded, delivered to the MAC array and released. This gives its address.
  Expr acquire();
  void load(const StreamTile& tile, const Expr& address);
  // From the weight cache, if that holds all of the tile.
  void load_weights(const StreamTile& tile, const Expr& address);
  void deliver();
  void release() { ring_.pass_on(); }

  // Every slot must be free.
  void resize(const Buffer& buffer) { buffer_ = buffer; }

  // Until `leave_chain`, groups of `length` cores stream the same tiles: the first of a group loads
  // each, and the others copy it from the core before. Every slot must be free.
  void join_chain(std::int64_t length);
  void leave_chain();

  // All cores together copy those bytes into the weight cache. Nobody may still be reading it.
  void fill_cache(const Expr& source, std::int64_t bytes);
  void forget_cache() { cached_bytes_ = 0; }

  void close() { ring_.close(); }

 private:
  void transfer(Opcode opcode, const StreamTile& tile, const Expr& address);
  void signal_copied(std::uint16_t count);
  void wait_copied(std::uint16_t count);

  Program& program_;
  Core core_;
  Queues lanes_;
  Buffer buffer_;
  Ring ring_;
  bool has_previous_ = false;
  bool has_next_ = false;
  Expr cached_source_;
  std::int64_t cached_bytes_ = 0;
};

}  // namespace vp_npu
