#include "compiler/schedule/weight_stream.hpp"

#include "compiler/tiling/sharing.hpp"
#include "models/arch/isa/address_map.hpp"

namespace vp_npu {

WeightStream::WeightStream(Program& program, const Core& core, const DmaRoles& dma,
                           const Buffer& buffer)
    : program_(program),
      core_(core),
      lanes_(dma.stream()),
      buffer_(buffer),
      ring_(program, {lanes_, {kMacQueue}}, buffer.slots) {}

Expr WeightStream::acquire() {
  const Expr slot = ring_.acquire();
  if (has_next_) wait_copied(1);
  for (std::size_t lane = 0; has_previous_ && lane < lanes_.size(); ++lane)
    program_.wait(lanes_[lane], {shared_semaphore(Shared::kFilled, core_.number(), lane), 1});
  return slot * buffer_.slot_bytes() + buffer_.offset;
}

void WeightStream::load(const StreamTile& tile, const Expr& address) {
  if (!has_previous_) return transfer(Opcode::kLoad, tile, address);
  StreamTile next_door = tile;
  next_door.source = address + static_cast<std::int64_t>(core_address(core_.number() - 1, 0));
  next_door.source_pitch = tile.slot_pitch;
  transfer(Opcode::kCopy, next_door, address);
}

// Both transfers are issued, and one of them is empty.
void WeightStream::load_weights(const StreamTile& tile, const Expr& address) {
  if (cached_bytes_ == 0 || has_previous_) return load(tile, address);
  program_.scope([&] {
    const Expr first = tile.source - cached_source_;
    const Expr end = first + (tile.runs - 1) * tile.source_pitch + tile.rows * tile.row_bytes;
    const Expr before = program_.less(first, 0);
    const Expr misses = before + program_.less(cached_bytes_, end);
    StreamTile hit = tile;
    hit.source = first + static_cast<std::int64_t>(weight_cache_address(0));
    hit.runs = program_.max(0, tile.runs - misses * kBeyondAnyDimension);
    StreamTile miss = tile;
    miss.runs = tile.runs - hit.runs;
    transfer(Opcode::kCopy, hit, address);
    transfer(Opcode::kLoad, miss, address);
  });
}

void WeightStream::deliver() {
  ring_.pass_on();
  if (has_previous_) signal_copied(1);
  for (std::size_t lane = 0; has_next_ && lane < lanes_.size(); ++lane)
    program_.signal(lanes_[lane], {shared_semaphore(Shared::kFilled, core_.number() + 1, lane), 1});
}

void WeightStream::join_chain(std::int64_t length) {
  has_previous_ = core_.index % length != 0;
  has_next_ = (core_.index + 1) % length != 0;
  ring_.restart();  // so that a tile has the same address on all of them
  if (has_previous_) signal_copied(kStreamSlots);
}

void WeightStream::leave_chain() {
  if (has_next_) wait_copied(kStreamSlots);
  has_previous_ = has_next_ = false;
}

void WeightStream::fill_cache(const Expr& source, std::int64_t bytes) {
  const Range blocks = part_of(bytes / kAlignment, core_.count, core_.index);
  transfer(Opcode::kLoad, {source + blocks.first * kAlignment, blocks.count, kAlignment},
           static_cast<std::int64_t>(weight_cache_address(blocks.first * kAlignment)));
  order(program_, lanes_, {kVectorQueue});
  barrier(program_, core_);
  order(program_, {kVectorQueue}, lanes_);
  cached_source_ = source;
  cached_bytes_ = bytes;
}

void WeightStream::transfer(Opcode opcode, const StreamTile& tile, const Expr& address) {
  const auto lanes = static_cast<std::int64_t>(lanes_.size());
  program_.scope([&] {
    Expr first = 0;
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      const Expr end =
          lane + 1 == lanes ? tile.rows : program_.divide(tile.rows * (lane + 1), lanes);
      const Expr skipped = first * tile.row_bytes;
      program_.transfer(opcode, lanes_[lane],
                        {(end - first) * tile.row_bytes,
                         tile.runs,
                         1,
                         {tile.source + skipped, tile.source_pitch},
                         {address + skipped, tile.slot_pitch}});
      first = end;
    }
  });
}

// Of several lanes, only the array knows when all have finished.
void WeightStream::signal_copied(std::uint16_t count) {
  const QueueId signaller = lanes_.size() == 1 ? lanes_.front() : kMacQueue;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
    program_.signal(signaller, {shared_semaphore(Shared::kCopied, core_.number(), lane), count});
}

void WeightStream::wait_copied(std::uint16_t count) {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
    program_.wait(lanes_[lane],
                  {shared_semaphore(Shared::kCopied, core_.number() + 1, lane), count});
}

}  // namespace vp_npu
