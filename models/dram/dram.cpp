#include "models/dram/dram.hpp"

#include <algorithm>
#include <utility>

#include "models/common/clock.hpp"
#include "models/dram/request_queue.hpp"
#include "models/transport/request_checks.hpp"

namespace vp_npu {
namespace {

// Requests that came in all at once would share the DRAM and all end late. At this multiple of the
// peak bandwidth they stay apart, and the intake never limits.
constexpr double kIntakeOverPeak = 4;

std::int64_t last_plane(const TileExtension& tile) {
  if (tile.plane_indices == nullptr) return tile.shape.planes - 1;
  return *std::max_element(tile.plane_indices, tile.plane_indices + tile.shape.planes);
}

}  // namespace

Dram::Dram(const sc_core::sc_module_name& name, const ComponentContext& context)
    : sc_module(name),
      port("port"),
      clock_(context.clock),
      capacity_bytes_(context.hardware.dram_bytes()),
      peak_gbps_(context.hardware.peak_dram_gbps()),
      memory_(
          [this](Address first, Address last) { port->invalidate_direct_mem_ptr(first, last); }),
      requests_(std::make_unique<RequestQueue>(
          *port.operator->(), clock_, context.parameters.integer("queue_depth"),
          kIntakeOverPeak * peak_gbps_,
          [this](tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
            b_transport(payload, delay);
          })) {
  port.register_b_transport(this, &Dram::b_transport);
  port.register_nb_transport_fw(this, &Dram::nb_transport_fw);
  port.register_get_direct_mem_ptr(this, &Dram::get_direct_mem_ptr);
  port.register_transport_dbg(this, &Dram::transport_dbg);
}

Dram::~Dram() = default;

void Dram::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.get_command() != tlm::TLM_IGNORE_COMMAND) {
    payload.set_response_status(transport_plain(payload, delay));
    payload.set_dmi_allowed(payload.is_response_ok() && grants_dmi());
  } else if (auto* tile = payload.get_extension<TileExtension>()) {
    payload.set_response_status(transport_tile(payload.get_address(), *tile, delay));
  } else {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
}

tlm::tlm_sync_enum Dram::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                         sc_core::sc_time& delay) {
  return requests_->nb_transport_fw(payload, phase, delay);
}

bool Dram::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  const Address address = payload.get_address();
  dmi.init();  // the whole address range
  dmi.allow_read_write();
  if (!grants_dmi()) return false;
  if (address >= capacity_bytes_) {
    dmi.set_start_address(capacity_bytes_);
    return false;
  }
  const SparseMemory::View page = memory_.view(address, payload.is_write());
  dmi.set_dmi_ptr(page.bytes);
  dmi.set_start_address(page.first);
  dmi.set_end_address(std::min(page.last, capacity_bytes_ - 1));
  if (!page.writable) dmi.allow_read();
  const sc_core::sc_time byte_time = clock_.picoseconds(1e3 / peak_gbps_);
  dmi.set_read_latency(byte_time);
  dmi.set_write_latency(byte_time);
  return true;
}

unsigned Dram::transport_dbg(tlm::tlm_generic_payload& payload) {
  const Address address = payload.get_address();
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND || address >= capacity_bytes_) return 0;
  const unsigned bytes = std::min<Address>(payload.get_data_length(), capacity_bytes_ - address);
  move_run(direction_of(payload), address, payload.get_data_ptr(), bytes);
  return bytes;
}

tlm::tlm_response_status Dram::transport_tile(Address address, TileExtension& tile,
                                              sc_core::sc_time& delay) {
  const Shape& shape = tile.shape;
  tile.acknowledged = true;
  if (shape.empty()) return tlm::TLM_OK_RESPONSE;
  if (is_malformed(shape) || !holds(address, extent_bytes(shape, last_plane(tile)))) {
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  if (tile.data != nullptr) move_tile(address, tile);
  if (tile.forecast != nullptr) {
    add_to_forecast(tile.direction, {address, shape}, delay, *tile.forecast);
  } else {
    take_time(tile.direction, {address, shape}, delay);
  }
  return tlm::TLM_OK_RESPONSE;
}

[[gnu::noinline]] tlm::tlm_response_status Dram::transport_plain(
    const tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const Address address = payload.get_address();
  const unsigned bytes = payload.get_data_length();
  if (const auto status = check_plain_access(payload); status != tlm::TLM_OK_RESPONSE)
    return status;
  if (!holds(address, bytes)) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  move_run(direction_of(payload), address, payload.get_data_ptr(), bytes);
  take_time(direction_of(payload), {address, {bytes}}, delay);
  return tlm::TLM_OK_RESPONSE;
}

[[gnu::noinline]] void Dram::move_tile(Address address, const TileExtension& tile) {
  Shape shape = tile.shape;
  if (shape.row_pitch == shape.run_bytes && tile.data_row_pitch == shape.run_bytes)
    shape.run_bytes *= std::exchange(shape.rows, 1);
  for_each_run({address, shape}, [&](Address run, std::int64_t plane, std::int64_t row) {
    if (tile.plane_indices != nullptr) {
      run += (tile.plane_indices[plane] - plane) * shape.plane_pitch;
    }
    move_run(tile.direction, run,
             tile.data + plane * tile.data_plane_pitch + row * tile.data_row_pitch,
             shape.run_bytes);
  });
}

void Dram::move_run(Direction direction, Address address, std::uint8_t* data, std::int64_t bytes) {
  if (direction == Direction::kRead) {
    memory_.read(address, data, bytes);
  } else {
    memory_.write(address, data, bytes);
  }
}

bool Dram::holds(Address address, double bytes) const {
  return address <= capacity_bytes_ && bytes <= static_cast<double>(capacity_bytes_ - address);
}

}  // namespace vp_npu
