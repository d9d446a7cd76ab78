// The ring that brings weights, keys and values to the MAC array. It lasts for a whole phase.
#pragma once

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
  WeightStream(Program& program, const DmaRoles& dma, const Buffer& buffer)
      : program_(program),
        lanes_(dma.stream()),
        buffer_(buffer),
        ring_(program, {lanes_, {kMacQueue}}, buffer.slots) {}

  const Queues& lanes() const { return lanes_; }

  // A slot is acquired, loaded, delivered to the MAC array and released. This gives its address.
  Expr acquire() { return ring_.acquire() * buffer_.slot_bytes() + buffer_.offset; }
  void load(const StreamTile& tile, const Expr& address);
  void deliver() { ring_.pass_on(); }
  void release() { ring_.pass_on(); }

  void close() { ring_.close(); }

 private:
  Program& program_;
  Queues lanes_;
  Buffer buffer_;
  Ring ring_;
};

}  // namespace vp_npu
