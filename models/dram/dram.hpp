// The DRAM role: storage and protocol. Its implementations supply only timing.
#pragma once

#include <memory>
#include <systemc>
#include <tlm>
#include <tlm_utils/simple_target_socket.h>

#include "models/common/component.hpp"
#include "models/common/tile.hpp"
#include "models/dram/sparse_memory.hpp"

namespace vp_npu {

class RequestQueue;

class Dram : public sc_core::sc_module {
 public:
  static constexpr Role kRole = Role::kDram;

  // Takes tiles, plain reads and writes, blocking or in four phases, and debug transport, at
  // addresses from 0. b_transport may wait.
  tlm_utils::simple_target_socket<Dram, 32> port;

  Dram(const sc_core::sc_module_name& name, const ComponentContext& context);
  ~Dram() override;

 protected:
  // Takes the time of a transfer that arrives `delay` from now, by waiting or by adding to `delay`.
  // The region is never empty. Other threads may call while one waits.
  virtual void take_time(Direction direction, const Region& region, sc_core::sc_time& delay) = 0;

  // Accesses by DMI never reach `take_time`, so they bypass contention.
  virtual bool grants_dmi() const { return false; }

 private:
  // `take_time` for a tile with a forecast, which only the built-in models get.
  virtual void add_to_forecast(Direction direction, const Region& region, sc_core::sc_time& delay,
                               Forecast& /*forecast*/) {
    take_time(direction, region, delay);
  }

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay);
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);

  tlm::tlm_response_status transport_tile(Address address, TileExtension& tile,
                                          sc_core::sc_time& delay);
  tlm::tlm_response_status transport_plain(const tlm::tlm_generic_payload& payload,
                                           sc_core::sc_time& delay);
  void move_tile(Address address, const TileExtension& tile);
  void move_run(Direction direction, Address address, std::uint8_t* data, std::int64_t bytes);
  bool holds(Address address, double bytes) const;

  const Clock& clock_;
  Address capacity_bytes_;
  double peak_gbps_;
  SparseMemory memory_;
  std::unique_ptr<RequestQueue> requests_;
};

}  // namespace vp_npu
