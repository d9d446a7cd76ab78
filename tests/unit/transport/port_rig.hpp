// An initiator of tiles behind a memory port and a protocol monitor.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <tlm_utils/simple_initiator_socket.h>
#include <vector>

#include "models/common/clock.hpp"
#include "models/common/registry.hpp"
#include "models/common/tile.hpp"
#include "models/dram/dram.hpp"
#include "models/npu/builtin_models.hpp"
#include "models/probe/probe.hpp"
#include "models/transport/memory_port.hpp"
#include "models/transport/protocol_monitor.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu::test::transport {

using Bytes = std::vector<std::uint8_t>;
using Settings = std::map<std::string, ParameterValue>;

inline Hardware hardware_with(const std::string& transport, const Settings& platform = {}) {
  Hardware hardware = default_hardware(builtin_models().catalogue());
  hardware.platform.values.at("transport") = transport;
  for (const auto& [key, value] : platform) hardware.platform.values.at(key) = value;
  return hardware;
}

inline double now_ns() {
  return sc_core::sc_time_stamp() / sc_core::sc_time(1, sc_core::SC_NS);
}

// Runs each body in a thread until nothing is left to do; all must return.
inline void run(const std::vector<std::function<void()>>& bodies) {
  std::size_t finished = 0;
  for (const std::function<void()>& body : bodies) {
    sc_core::sc_spawn([&] {
      body();
      ++finished;
    });
  }
  sc_core::sc_start();
  CHECK(finished == bodies.size());
}

inline void check_clean(const ProtocolMonitor& monitor) {
  CAPTURE(monitor.name());
  for (const ProtocolViolation& violation : monitor.violations()) FAIL_CHECK(violation.text);
  CHECK(monitor.transactions() > 0);
  CHECK(monitor.open_transactions() == 0);
}

// One of our DRAMs, with all that must outlive it.
struct OurDram {
  explicit OurDram(const std::string& model = "banked", const Settings& settings = {}) {
    const Registry registry = builtin_models();
    for (const ModelInfo& info : registry.catalogue()) {
      if (info.role == Role::kDram && info.name == model)
        hardware[Role::kDram] = default_component(info);
    }
    for (const auto& [key, value] : settings)
      hardware[Role::kDram].parameters.values.at(key) = value;
    module = registry.make<Dram>(sc_core::sc_gen_unique_name("dram"), hardware, clock, probe);
  }

  Hardware hardware;
  Clock clock{1000};
  Probe probe;
  std::unique_ptr<Dram> module;
};

class PortRig : public sc_core::sc_module {
 public:
  Probe probe;
  Clock clock{1000};
  tlm_utils::simple_initiator_socket<PortRig> inside{"inside"};
  tlm::tlm_initiator_socket<> outside{"outside"};
  MemoryPort port;
  ProtocolMonitor monitor{"monitor"};

  PortRig(const Hardware& hardware, tlm::tlm_base_target_socket_b<>& memory,
          const sc_core::sc_module_name& name = sc_core::sc_gen_unique_name("rig"))
      : sc_module(name), port("port", hardware, clock, probe, inside, outside) {
    outside.bind(monitor.from_initiator);
    monitor.to_target.bind(memory);
  }

  // Waits until the tile is over.
  tlm::tlm_response_status send(Address address, TileExtension tile) {
    tlm::tlm_generic_payload payload;
    payload.set_address(address);
    payload.set_extension(&tile);
    sc_core::sc_time delay;
    inside->b_transport(payload, delay);
    payload.clear_extension(&tile);
    wait(delay);
    CHECK(tile.acknowledged);
    return payload.get_response_status();
  }

  tlm::tlm_response_status move(Direction direction, const Region& region,
                                std::uint8_t* data = nullptr) {
    TileExtension tile;
    tile.direction = direction;
    tile.shape = region.shape;
    tile.data = data;
    tile.data_row_pitch = region.shape.run_bytes;
    tile.data_plane_pitch = region.shape.run_bytes * region.shape.rows;
    return send(region.address, tile);
  }

  double read_ns(Address address, std::int64_t bytes) {
    const double start_ns = now_ns();
    CHECK(move(Direction::kRead, {address, {bytes}}) == tlm::TLM_OK_RESPONSE);
    return now_ns() - start_ns;
  }
};

}  // namespace vp_npu::test::transport
