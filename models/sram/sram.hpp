#pragma once

#include <cstdint>
#include <systemc>
#include <tlm>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <vector>

#include "models/common/component.hpp"
#include "models/common/sram_claim.hpp"
#include "models/sram/line_allocator.hpp"

namespace vp_npu {

// The role that holds a core's scratchpad. A model states its timing.
class Sram : public sc_core::sc_module {
 public:
  static constexpr Role kRole = Role::kSram;

  // Takes an SramClaim. In runs that move data, it also grants DMI to all of its bytes.
  tlm_utils::multi_passthrough_target_socket<Sram> port{"port"};

  // Returns whether it holds those bytes.
  bool peek(std::int64_t offset, std::uint8_t* bytes, std::int64_t length) const;

 protected:
  Sram(const sc_core::sc_module_name& name, const ComponentContext& context);

 private:
  // Must not wait. The claim is in range, and its `bytes` and `end` are filled in.
  virtual SramTiming serve(const SramClaim& claim) = 0;

  bool measure(SramClaim& claim) const;
  void b_transport(int engine, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  bool get_direct_mem_ptr(int engine, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant);

  std::int64_t size_bytes_;
  std::vector<std::uint8_t, LineAllocator<std::uint8_t>> data_;  // empty in timing runs
};

}  // namespace vp_npu
