// The on-chip link, through which each core's DMA engines reach every SRAM and the weight cache.
#pragma once

#include <cstdint>
#include <systemc>
#include <tlm>
#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <vector>

#include "models/arch/hardware.hpp"
#include "models/common/blocking_target.hpp"
#include "models/common/sram_claim.hpp"
#include "models/sram/bank_schedule.hpp"

namespace vp_npu {

class Clock;
class Probe;

// To an engine it looks like an SRAM that has all of models/arch/isa/address_map.hpp.
class Link : public sc_core::sc_module {
 public:
  // Both are bound in the order of the cores.
  tlm_utils::multi_passthrough_target_socket<Link> engines{"engines"};
  tlm_utils::multi_passthrough_initiator_socket<Link> srams{"srams"};

  Link(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
       Probe& probe);

 private:
  void b_transport(int engine, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  bool get_direct_mem_ptr(int engine, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant);

  tlm::tlm_response_status answer_far(int core, SramClaim& claim);
  void count(int core, const Footprint& footprint);

  // These throw DeviceFault.
  void serve_far(int core, SramClaim& claim);
  void claim_sram(std::int64_t core, SramClaim& claim);
  void claim_weight_cache(SramClaim& claim);

  const Clock& clock_;
  std::vector<BlockingTarget> sram_targets_;
  int engines_per_core_;
  std::int64_t cores_;
  Cycles latency_cycles_;
  std::int64_t cache_bytes_;
  std::int64_t cache_bytes_per_cycle_;
  BankSchedule cache_schedule_;
  std::vector<double> cache_demand_;      // bytes, as the schedule's only bank
  std::vector<std::uint8_t> cache_data_;  // empty in timing runs

  Footprint part_;  // the accesses to one memory, by offset
  tlm::tlm_generic_payload part_payload_;
  SramClaim* part_claim_;  // the payload frees it

  std::int64_t& exchanged_bytes_;
  std::int64_t& cache_read_bytes_;
  std::int64_t& cache_write_bytes_;
};

}  // namespace vp_npu
