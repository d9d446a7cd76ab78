// Tiles of a matrix as operands: in place if it lives in SRAM, else by way of a buffer.
#pragma once

#include "compiler/schedule/operator_scope.hpp"

namespace vp_npu {

struct Tile {
  Span rows;
  Span units;  // of columns; in the cache, heads
  std::int64_t unit_cols = 1;
  std::int64_t first_col = 0;  // where unit 0 starts
};

inline Expr slot_address(const Buffer& buffer, const Expr& slot = 0) {
  return slot * buffer.slot_bytes() + buffer.offset;
}

inline OperandOf<Expr> slot_operand(const Buffer& buffer, DataType type, const Expr& slot = 0) {
  return {slot_address(buffer, slot), type, buffer.pitch};
}

class TileAccess {
 public:
  TileAccess(Program& program, Location location, const Buffer& buffer)
      : program_(program), location_(std::move(location)), buffer_(buffer) {}

  bool staged() const { return !location_.in_sram; }

  OperandOf<Expr> operand(const Tile& tile, const Expr& slot) const;

  // Between the matrix and the buffer, wherever the matrix lives.
  void load(QueueId queue, const Tile& tile, const Expr& slot) const;
  void store(QueueId queue, const Tile& tile, const Expr& slot) const;

 private:
  Expr address_of(const Tile& tile) const;
  TransferOf<Expr> to_buffer(const Tile& tile, const Expr& slot) const;

  Program& program_;
  Location location_;
  const Buffer& buffer_;
};

}  // namespace vp_npu
