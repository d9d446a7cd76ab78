// The DRAM role: storage and protocol. Its implementations supply only timing.
#pragma once

#include <systemc>
#include <tlm>
#include <tlm_utils/simple_target_socket.h>

#include "models/common/component.hpp"
#include "models/common/tile.hpp"
#include "models/dram/sparse_memory.hpp"

namespace vp_npu {

class Dram : public sc_core::sc_module {
 public:
  static constexpr Role kRole = Role::kDram;

  // Takes tiles, plain reads and writes, and debug transport, at addresses from 0. b_transport may
  // wait. DMI is refused, as it would bypass contention.
  tlm_utils::simple_target_socket<Dram, 32> port;

  Dram(const sc_core::sc_module_name& name, const ComponentContext& context);

 protected:
  // Takes the time of a transfer that arrives `delay` from now, by waiting or by adding to `delay`.
  // The region is never empty. Other threads may call while one waits.
  virtual void take_time(Direction direction, const Region& region, sc_core::sc_time& delay) = 0;

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);

  tlm::tlm_response_status transport_tile(Address address, TileExtension& tile,
                                          sc_core::sc_time& delay);
  tlm::tlm_response_status transport_plain(const tlm::tlm_generic_payload& payload,
                                           sc_core::sc_time& delay);
  void move_tile(Address address, const TileExtension& tile);
  void move_run(Direction direction, Address address, std::uint8_t* data, std::int64_t bytes);
  bool holds(Address address, double bytes) const;

  Address capacity_bytes_;
  SparseMemory memory_;
};

}  // namespace vp_npu
