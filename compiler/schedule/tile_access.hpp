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

// The part of `operand` that goes with a tile of the operator's result.
inline Tile operand_tile(const Rowwise& op, const View& operand, const Tile& tile) {
  return operand.cols <= op.unit_cols ? Tile{tile.rows, {0, 1}, operand.cols} : tile;
}

inline Expr slot_address(const Buffer& buffer, const Expr& slot = 0) {
  return slot * buffer.slot_bytes() + buffer.offset;
}

inline OperandOf<Expr> slot_operand(const Buffer& buffer, DataType type, const Expr& slot = 0) {
  return {slot_address(buffer, slot), type, buffer.pitch};
}

class TileAccess {
 public:
  TileAccess(const OperatorScope& scope, const View& view, const Buffer& buffer)
      : TileAccess(scope, view, buffer, scope.pass.place) {}
  TileAccess(const OperatorScope& scope, const View& view, const Buffer& buffer, const Place& place)
      : program_(scope.program),
        core_(scope.core),
        location_(scope.locate(view, place)),
        buffer_(buffer) {}

  bool staged() const { return !location_.in_sram; }
  bool delivers() const { return staged() || core_.count > 1; }

  OperandOf<Expr> operand(const Tile& tile, const Expr& slot = 0) const;

  // Between the matrix and the buffer, wherever the matrix lives.
  void load(QueueId queue, const Tile& tile, const Expr& slot = 0) const;
  void store(QueueId queue, const Tile& tile, const Expr& slot = 0) const;
  // For a matrix in DRAM: as `load`, but takes the rows whose numbers, all below `limit`, are in
  // SRAM at `indices`.
  void gather(QueueId queue, const Tile& tile, const Expr& indices, const Expr& limit,
              const Expr& slot = 0) const;
  // From where `operand` is to wherever else the matrix lives: DRAM, or the other cores.
  void deliver(QueueId queue, const Tile& tile, const Expr& slot = 0) const;

 private:
  Expr address_of(const Tile& tile) const;
  TransferOf<Expr> to_buffer(const Tile& tile, const Expr& slot) const;
  void copy_blocks(QueueId queue, Direction direction, const Tile& tile, const Expr& slot) const;
  void copy_to_others(QueueId queue, const TransferOf<Expr>& transfer) const;

  Program& program_;
  Core core_;
  Location location_;
  const Buffer& buffer_;
};

}  // namespace vp_npu
