#include "compiler/schedule/tile_access.hpp"

#include <utility>

#include "models/arch/isa/address_map.hpp"

namespace vp_npu {

OperandOf<Expr> TileAccess::operand(const Tile& tile, const Expr& slot) const {
  if (!staged()) return location_.format.operand(address_of(tile), location_.pitch);
  return location_.format.operand(slot_address(buffer_, slot),
                                  location_.pitch == 0 ? 0 : buffer_.pitch);
}

void TileAccess::load(QueueId queue, const Tile& tile, const Expr& slot) const {
  if (location_.core_rows != 0) return copy_blocks(queue, Direction::kRead, tile, slot);
  program_.transfer(staged() ? Opcode::kLoad : Opcode::kCopy, queue, to_buffer(tile, slot));
}

void TileAccess::store(QueueId queue, const Tile& tile, const Expr& slot) const {
  if (location_.core_rows != 0) return copy_blocks(queue, Direction::kWrite, tile, slot);
  TransferOf<Expr> transfer = to_buffer(tile, slot);
  std::swap(transfer.from, transfer.to);
  program_.transfer(staged() ? Opcode::kStore : Opcode::kCopy, queue, transfer);
  if (!staged()) copy_to_others(queue, transfer);
}

void TileAccess::gather(QueueId queue, const Tile& tile, const Expr& indices, const Expr& limit,
                        const Expr& slot) const {
  const TransferOf<Expr> row =
      to_buffer({{0, 1}, tile.units, tile.unit_cols, tile.first_col}, slot);
  program_.transfer(Opcode::kGather, queue,
                    {row.run_bytes,
                     1,
                     tile.rows.count,
                     {row.from.address, 0, location_.pitch},
                     {row.to.address, 0, buffer_.pitch},
                     indices,
                     limit});
}

void TileAccess::deliver(QueueId queue, const Tile& tile, const Expr& slot) const {
  if (staged()) return store(queue, tile, slot);
  TransferOf<Expr> transfer = to_buffer(tile, slot);
  transfer.to = transfer.from;
  copy_to_others(queue, transfer);
}

// Each core starts with its neighbour, so that they do not all write to the same one at once.
void TileAccess::copy_to_others(QueueId queue, const TransferOf<Expr>& transfer) const {
  program_.loop(core_.count - 1, [&](const Expr& turn) {
    const auto first = static_cast<std::int64_t>(core_address(core_.first, 0));
    const auto stride = static_cast<std::int64_t>(core_address(core_.first + 1, 0)) - first;
    TransferOf<Expr> far = transfer;
    far.to.address =
        far.to.address + first + program_.remainder(turn + core_.index + 1, core_.count) * stride;
    program_.transfer(Opcode::kCopy, queue, far);
  });
}

// One copy for each core that holds some of the tile's rows.
void TileAccess::copy_blocks(QueueId queue, Direction direction, const Tile& tile,
                             const Expr& slot) const {
  const std::int64_t block = location_.core_rows;
  const Expr first = tile.rows.first + location_.first_row;
  const Expr end = first + tile.rows.count;
  const auto copy = [&](const Expr& holder) {
    const Expr from = program_.max(first, holder * block);
    const Span rows{from - holder * block, program_.min(end, (holder + 1) * block) - from};
    TransferOf<Expr> transfer = to_buffer({rows, tile.units, tile.unit_cols, tile.first_col}, slot);
    transfer.from.address = transfer.from.address + (holder + 1) * core_address(0, 0);
    transfer.to.address = transfer.to.address + (from - first) * buffer_.pitch;
    if (direction == Direction::kWrite) std::swap(transfer.from, transfer.to);
    program_.transfer(Opcode::kCopy, queue, transfer);
  };
  program_.scope([&] {
    const Expr first_holder = program_.divide(first, block);
    const Expr holders =
        program_.min(program_.divide_up(end, block) - first_holder, tile.rows.count);
    program_.loop(holders, copy, LoopMark::kNone, first_holder);
  });
}

Expr TileAccess::address_of(const Tile& tile) const {
  const std::int64_t unit_pitch =
      location_.head_pitch != 0 ? location_.head_pitch : location_.format.bytes(tile.unit_cols);
  return location_.address + tile.rows.first * location_.pitch + tile.units.first * unit_pitch +
         location_.format.bytes(tile.first_col);
}

TransferOf<Expr> TileAccess::to_buffer(const Tile& tile, const Expr& slot) const {
  const std::int64_t unit_bytes = location_.format.bytes(tile.unit_cols);
  TransferOf<Expr> transfer{tile.units.count * unit_bytes,
                            location_.pitch == 0 ? 1 : tile.rows.count,
                            1,
                            {address_of(tile), location_.pitch},
                            {slot_address(buffer_, slot), buffer_.pitch}};
  if (location_.head_pitch != 0) {
    transfer.run_bytes = unit_bytes;
    transfer.planes = tile.units.count;
    transfer.from.plane_pitch = location_.head_pitch;
    transfer.to.plane_pitch = unit_bytes;
  }
  return transfer;
}

}  // namespace vp_npu
