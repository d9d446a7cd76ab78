#include "models/dma/dma_engine.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fmt/core.h>
#include <functional>

#include "models/arch/fault.hpp"
#include "models/common/clock.hpp"
#include "models/common/tile.hpp"
#include "models/numerics/number_formats.hpp"

namespace vp_npu {

using sc_core::sc_time;

DmaEngine::DmaEngine(const sc_core::sc_module_name& name, const ComponentContext& context)
    : Engine(name, context, Unit::kDma), tile_(new TileExtension) {
  payload_.set_command(tlm::TLM_IGNORE_COMMAND);
  payload_.set_extension(tile_);
}

sc_time DmaEngine::execute(const Command& command, Work& work) {
  const Opcode opcode = command.opcode();
  const auto transfer = command.as<Transfer>();
  find_footprint(opcode, transfer, footprint_);
  if (footprint_.empty()) return sc_core::SC_ZERO_TIME;

  // The footprint ends with the source and the destination. A GATHER's source is a single plane,
  // and a FILL has none.
  const Region& to = footprint_.end()[-1].region;
  const Region& from = opcode == Opcode::kFill ? to : footprint_.end()[-2].region;
  const std::int64_t sources = opcode == Opcode::kGather ? transfer.planes : 1;
  const Cycles setup = setup_cycles();
  work.compute_cycles =
      setup + std::max(sources * stream_cycles(from.shape), stream_cycles(to.shape));
  const sc_time on_chip = claim_sram(footprint_, work);

  if (opcode == Opcode::kCopy) {
    if (moves_data())
      copy_on_chip(region_of(transfer, transfer.from), region_of(transfer, transfer.to));
    return on_chip;
  }
  if (opcode == Opcode::kFill) {
    if (moves_data()) fill(region_of(transfer, transfer.to), transfer.pattern);
    return on_chip;
  }
  (opcode == Opcode::kStore ? work.dram_write_bytes : work.dram_read_bytes) = to.shape.bytes();
  const sc_time on_chip_end = clock().now() + on_chip;
  const sc_time memory_end = access_memory(opcode, transfer, setup);
  const sc_time end = std::max(on_chip_end, memory_end);
  // Conflicts that the wait for memory hides cost nothing.
  if (work.sram_conflict_cycles != 0) {
    work.sram_conflict_cycles = std::min<Cycles>(work.sram_conflict_cycles,
                                                 std::llround(clock().to_cycles(end - memory_end)));
  }
  return end - clock().now();
}

void DmaEngine::copy_on_chip(const Region& from, const Region& to) {
  std::uint8_t* target = sram_data(to.address);
  const std::uint8_t* source = sram_data(from.address);
  // Strided sides can overlap so that no order of the runs is safe.
  const std::less<> before;
  if (before(source, target + to.shape.extent()) && before(target, source + from.shape.extent())) {
    copied_.assign(source, source + from.shape.extent());
    source = copied_.data();
  }
  for_each_run(to, [&](Address address, std::int64_t plane, std::int64_t row) {
    std::memcpy(target + (address - to.address),
                source + plane * from.shape.plane_pitch + row * from.shape.row_pitch,
                to.shape.run_bytes);
  });
}

void DmaEngine::fill(const Region& to, std::int64_t pattern) {
  std::uint8_t* data = sram_data();
  for_each_run(to, [&](Address address, std::int64_t /*plane*/, std::int64_t /*row*/) {
    for (std::int64_t byte = 0; byte < to.shape.run_bytes; ++byte)
      data[address + byte] = static_cast<std::uint8_t>(pattern >> byte % 2 * 8);
  });
}

const std::uint32_t* DmaEngine::read_indices(const Transfer& transfer) {
  const std::uint8_t* stored = sram_data() + transfer.indices;
  indices_.clear();
  for (std::int64_t plane = 0; plane < transfer.planes; ++plane) {
    const std::int32_t index = decode_int32(stored + bytes_of(DataType::kInt32, plane));
    if (index < 0 || index >= transfer.index_limit) {
      throw DeviceFault(VP_NPU_FAULT_OUT_OF_RANGE,
                        fmt::format("plane {} has the index {}, but the source has {} planes",
                                    plane, index, transfer.index_limit));
    }
    indices_.push_back(index);
  }
  return indices_.data();
}

sc_time DmaEngine::access_memory(Opcode opcode, const Transfer& transfer, Cycles setup) {
  const bool stores = opcode == Opcode::kStore;
  const Region system = region_of(transfer, stores ? transfer.to : transfer.from);
  sc_time delay = clock().cycles(setup);
  tile_->direction = stores ? Direction::kWrite : Direction::kRead;
  if (!probed_) {
    tile_->shape = {};
    sc_time no_delay;
    send_tile(system.address, no_delay);
    probed_ = true;
  }
  tile_->shape = system.shape;
  if (moves_data()) {
    const Endpoint& local = stores ? transfer.from : transfer.to;
    tile_->data = sram_data(local.address);
    tile_->data_row_pitch = local.row_pitch;
    tile_->data_plane_pitch = local.plane_pitch;
    tile_->plane_indices = opcode == Opcode::kGather ? read_indices(transfer) : nullptr;
  }
  send_tile(system.address, delay);
  return clock().now() + delay;
}

void DmaEngine::send_tile(Address address, sc_time& delay) {
  tile_->acknowledged = false;
  payload_.set_address(address);
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  memory->b_transport(payload_, delay);
  if (payload_.is_response_ok() && tile_->acknowledged) return;
  const bool understood =
      tile_->acknowledged || payload_.get_response_status() == tlm::TLM_ADDRESS_ERROR_RESPONSE;
  throw DeviceFault(VP_NPU_FAULT_MEMORY_ERROR,
                    understood
                        ? fmt::format("the transfer at system address {:#x} failed with {}",
                                      address, payload_.get_response_string())
                        : fmt::format("the memory at {:#x} does not support the tile transport; "
                                      "set \"transport\" to lt or at in the hardware description",
                                      address));
}

}  // namespace vp_npu
