// An initiator, the interconnect and a DRAM. A test may build several before it calls sc_start.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/common/clock.hpp"
#include "models/common/registry.hpp"
#include "models/common/tile.hpp"
#include "models/dram/dram.hpp"
#include "models/dram/dram_models.hpp"
#include "models/interconnect/interconnect.hpp"
#include "models/interconnect/interconnect_models.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu::test::memory {

using Settings = std::map<std::string, ParameterValue>;

inline Component configured(const Implementation& model, const Settings& settings) {
  Component component = default_component(model.info);
  for (const auto& [name, value] : settings) component.parameters.values.at(name) = value;
  return component;
}

inline double now_ns() {
  return sc_core::sc_time_stamp().to_seconds() * 1e9;
}

inline void sleep_ns(double time_ns) {
  sc_core::wait(time_ns, sc_core::SC_NS);
}

// Runs `body` in a thread of its own once the simulation starts.
inline void spawn(std::function<void()> body) {
  sc_core::sc_spawn(std::move(body));
}

class MemoryRig : public sc_core::sc_module {
 public:
  Probe probe;
  tlm_utils::simple_initiator_socket<MemoryRig, 32> socket{"socket"};

  // The bus has no latency unless `bus` gives it one.
  explicit MemoryRig(const Settings& dram = {}, const Implementation& model = lpddr_dram(),
                     const Settings& bus = {{"latency_cycles", std::int64_t{0}}},
                     const sc_core::sc_module_name& name = sc_core::sc_gen_unique_name("rig"))
      : sc_module(name) {
    Registry registry;
    registry.add(model);
    registry.add(shared_bus_interconnect());
    hardware_[Role::kDram] = configured(model, dram);
    hardware_[Role::kInterconnect] = configured(shared_bus_interconnect(), bus);
    dram_ = registry.make<Dram>("dram", hardware_, clock_, probe);
    bus_ = registry.make<Interconnect>("bus", hardware_, clock_, probe);
    socket.bind(bus_->initiators);
    bus_->memory.bind(dram_->port);
  }

  tlm::tlm_fw_transport_if<>& target() { return *socket[0]; }

  // Waits until the tile is over.
  tlm::tlm_response_status send(Address address, TileExtension& tile) {
    tlm::tlm_generic_payload payload;
    payload.set_address(address);
    payload.set_extension(&tile);
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    payload.clear_extension(&tile);
    if (delay != sc_core::SC_ZERO_TIME) sc_core::wait(delay);
    return payload.get_response_status();
  }

  // The time of a tile that moves no bytes; negative if it is refused.
  double time_ns(Direction direction, const Region& region) {
    TileExtension tile;
    tile.direction = direction;
    tile.shape = region.shape;
    const double start_ns = now_ns();
    return send(region.address, tile) == tlm::TLM_OK_RESPONSE ? now_ns() - start_ns : -1;
  }
  double read_ns(Address address, std::int64_t bytes) {
    return time_ns(Direction::kRead, {address, {bytes}});
  }

  // The time of sequential reads, one after the other.
  double stream_ns(Address address, std::int64_t tile_bytes, std::int64_t tiles) {
    double sum_ns = 0;
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      sum_ns += read_ns(address + tile * tile_bytes, tile_bytes);
    }
    return sum_ns;
  }

 private:
  Hardware hardware_;
  Clock clock_{1000};
  std::unique_ptr<Dram> dram_;
  std::unique_ptr<Interconnect> bus_;
};

}  // namespace vp_npu::test::memory
