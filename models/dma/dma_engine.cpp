#include "models/dma/dma_engine.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fmt/core.h>
#include <functional>

#include "models/arch/fault.hpp"
#include "models/common/forecast.hpp"
#include "models/common/tile.hpp"
#include "models/numerics/number_formats.hpp"

namespace vp_npu {

using sc_core::sc_time;

DmaEngine::DmaEngine(const sc_core::sc_module_name& name, const ComponentContext& context)
    : Engine(name, context, Unit::kDma),
      tile_(new TileExtension),
      forecast_(std::make_unique<Forecast>(context.clock)) {
  payload_.set_command(tlm::TLM_IGNORE_COMMAND);
  payload_.set_extension(tile_);
}

DmaEngine::~DmaEngine() = default;

sc_time DmaEngine::execute(CommandExtension& request) {
  const Opcode opcode = request.command->opcode();
  // The address in system memory changes with every tile, and no plan depends on it.
  const bool stores = opcode == Opcode::kStore;
  const bool stays_on_chip = opcode == Opcode::kCopy || opcode == Opcode::kFill;
  const std::size_t free_field = stays_on_chip ? offsetof(Transfer, index_limit)
                                 : stores      ? offsetof(Transfer, to.address)
                                               : offsetof(Transfer, from.address);
  auto& plan = plans_.find(request, free_field, [&](const Transfer& transfer, CommandPlan& fresh) {
    make_plan(opcode, transfer, fresh);
  });
  request.work = plan.work;
  if (plan.footprint.empty()) return sc_core::SC_ZERO_TIME;
  const Transfer& transfer = plan.fields;
  const sc_time on_chip = claim_sram(plan, request.work);

  if (stays_on_chip) {
    if (moves_data()) move_on_chip(opcode, transfer);
    return on_chip;
  }
  on_chip_end_ = clock().now() + on_chip;
  tile_->forecast = request.must_not_wait ? forecast_.get() : nullptr;
  memory_end_ = access_memory(opcode, transfer);
  return time_left(request);
}

sc_time DmaEngine::time_left(CommandExtension& request) {
  const sc_time now = clock().now();
  const sc_time next_end = forecast_->next_end(now);
  request.unsettled = forecast_->empty() ? nullptr : static_cast<UnsettledCommand*>(this);
  if (!forecast_->empty()) return next_end - now;

  const sc_time memory_end = std::max(memory_end_, now);
  const sc_time end = std::max(on_chip_end_, memory_end);
  // Conflicts that the wait for memory hides cost nothing.
  if (Cycles& conflicts = request.work.sram_conflict_cycles; conflicts != 0) {
    conflicts =
        end == memory_end
            ? 0
            : std::min<Cycles>(conflicts, std::llround(clock().to_cycles(end - memory_end)));
  }
  return end - now;
}

void DmaEngine::make_plan(Opcode opcode, const Transfer& transfer, CommandPlan& plan) {
  find_footprint(opcode, transfer, plan.footprint);
  if (plan.footprint.empty()) return;
  // The footprint ends with the source and the destination. A GATHER's source is a single plane,
  // and a FILL has none.
  const Shape& to = plan.footprint.end()[-1].region.shape;
  const Shape& from = opcode == Opcode::kFill ? to : plan.footprint.end()[-2].region.shape;
  const std::int64_t sources = opcode == Opcode::kGather ? transfer.planes : 1;
  setup_ = setup_cycles();
  plan.work.compute_cycles = setup_ + std::max(sources * stream_cycles(from), stream_cycles(to));
  if (opcode == Opcode::kStore) plan.work.dram_write_bytes = to.bytes();
  if (opcode == Opcode::kLoad || opcode == Opcode::kGather) plan.work.dram_read_bytes = to.bytes();
}

[[gnu::noinline]] void DmaEngine::move_on_chip(Opcode opcode, const Transfer& transfer) {
  const Region to = region_of(transfer, transfer.to);
  if (opcode == Opcode::kFill) return fill(to, transfer.pattern);
  copy_on_chip(region_of(transfer, transfer.from), to);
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

inline sc_time DmaEngine::access_memory(Opcode opcode, const Transfer& transfer) {
  const bool stores = opcode == Opcode::kStore;
  const Region system = region_of(transfer, stores ? transfer.to : transfer.from);
  sc_time delay = clock().cycles(setup_);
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

inline void DmaEngine::send_tile(Address address, sc_time& delay) {
  tile_->acknowledged = false;
  payload_.set_address(address);
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  memory_target_.b_transport(memory, payload_, delay);
  if (!payload_.is_response_ok() || !tile_->acknowledged) refuse_tile(address);
}

void DmaEngine::refuse_tile(Address address) {
  forecast_->clear();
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
