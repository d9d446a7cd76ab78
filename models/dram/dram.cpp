#include "models/dram/dram.hpp"

#include <algorithm>
#include <utility>

namespace vp_npu {
namespace {

// More than any DRAM holds, and little enough that no count or time overflows.
constexpr double kMostTileBytes = 0x1p44;

// Sizes are checked as doubles, which are exact up to far beyond any capacity and never wrap.
double product(std::int64_t count, std::int64_t bytes) {
  return static_cast<double>(count) * static_cast<double>(bytes);
}

double extent_bytes(const Shape& shape, std::int64_t last_plane) {
  return product(last_plane, shape.plane_pitch) + product(shape.rows - 1, shape.row_pitch) +
         static_cast<double>(shape.run_bytes);
}

bool is_negative(const Shape& shape) {
  return (shape.run_bytes | shape.rows | shape.row_pitch | shape.planes | shape.plane_pitch) < 0;
}

bool is_oversized(const Shape& shape) {
  return product(shape.rows, shape.run_bytes) * static_cast<double>(shape.planes) >
             kMostTileBytes ||
         extent_bytes(shape, shape.planes - 1) > kMostTileBytes;
}

std::int64_t last_plane(const TileExtension& tile) {
  if (tile.plane_indices == nullptr) return tile.shape.planes - 1;
  return *std::max_element(tile.plane_indices, tile.plane_indices + tile.shape.planes);
}

Direction direction_of(const tlm::tlm_generic_payload& payload) {
  return payload.is_write() ? Direction::kWrite : Direction::kRead;
}

}  // namespace

Dram::Dram(const sc_core::sc_module_name& name, const ComponentContext& context)
    : sc_module(name), port("port"), capacity_bytes_(context.hardware.dram_bytes()) {
  port.register_b_transport(this, &Dram::b_transport);
  port.register_transport_dbg(this, &Dram::transport_dbg);
}

void Dram::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.get_command() != tlm::TLM_IGNORE_COMMAND) {
    payload.set_response_status(transport_plain(payload, delay));
  } else if (auto* tile = payload.get_extension<TileExtension>()) {
    payload.set_response_status(transport_tile(payload.get_address(), *tile, delay));
  } else {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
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
  if (is_negative(shape) || is_oversized(shape) ||
      !holds(address, extent_bytes(shape, last_plane(tile)))) {
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  if (tile.data != nullptr) move_tile(address, tile);
  take_time(tile.direction, {address, shape}, delay);
  return tlm::TLM_OK_RESPONSE;
}

tlm::tlm_response_status Dram::transport_plain(const tlm::tlm_generic_payload& payload,
                                               sc_core::sc_time& delay) {
  const Address address = payload.get_address();
  const unsigned bytes = payload.get_data_length();
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  // A width of 0 is a payload's default, and by common use means no streaming.
  const unsigned streaming_width = payload.get_streaming_width();
  if (bytes == 0 || (streaming_width != 0 && streaming_width < bytes)) {
    return tlm::TLM_BURST_ERROR_RESPONSE;
  }
  if (!holds(address, bytes)) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  move_run(direction_of(payload), address, payload.get_data_ptr(), bytes);
  take_time(direction_of(payload), {address, {bytes}}, delay);
  return tlm::TLM_OK_RESPONSE;
}

void Dram::move_tile(Address address, const TileExtension& tile) {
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
