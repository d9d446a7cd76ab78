#include "models/common/engine.hpp"

#include <utility>

#include "models/common/clock.hpp"

namespace vp_npu {
namespace {

// Half of what 63 bits hold, which leaves room for the commands under way. In picoseconds, 53 days.
constexpr std::uint64_t kLastTick = std::uint64_t{1} << 62;

[[noreturn]] void throw_refusal(SramClaim& claim) {
  throw std::exchange(claim.fault, std::nullopt)
      .value_or(DeviceFault(VP_NPU_FAULT_MEMORY_ERROR, "the SRAM refused it"));
}

}  // namespace

Engine::Engine(const sc_core::sc_module_name& name, const ComponentContext& context, Unit unit)
    : sc_module(name),
      clock_(context.clock),
      moves_data_(context.hardware.moves_data),
      claim_(new SramClaim) {
  for (const OpcodeInfo& info : opcode_table())
    opcodes_[static_cast<std::size_t>(info.opcode)] = info.unit == unit;
  commands.register_b_transport(this, &Engine::b_transport);
  claim_payload_.set_command(tlm::TLM_IGNORE_COMMAND);
  claim_payload_.set_extension(claim_);
}

inline void Engine::send_claim(const Footprint& footprint, SramDemand* demand, bool checks_only) {
  claim_->footprint = &footprint;
  claim_->demand = demand;
  claim_->checks_only = checks_only;
  claim_payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay;
  sram_target_.b_transport(sram, claim_payload_, delay);
  if (!claim_payload_.is_response_ok()) throw_refusal(*claim_);
}

void Engine::check_sram(const Footprint& footprint) {
  send_claim(footprint, nullptr, true);
}

sc_core::sc_time Engine::claim_sram(CommandPlan& plan, Work& work) {
  claim_->engine_cycles = work.compute_cycles;
  send_claim(plan.footprint, &plan.demand, false);
  work.sram_conflict_cycles = claim_->timing.conflict_cycles;
  work.sram_bytes = claim_->bytes;
  work.sram_end = claim_->end;
  return clock_.cycles(claim_->timing.cycles);
}

std::uint8_t* Engine::sram_data(Address address) {
  tlm::tlm_generic_payload request;
  request.set_write();
  request.set_address(address);
  tlm::tlm_dmi grant;
  if (!sram->get_direct_mem_ptr(request, grant)) {
    throw DeviceFault(VP_NPU_FAULT_MEMORY_ERROR, "the SRAM gives no access to its bytes");
  }
  return grant.get_dmi_ptr() + (address - grant.get_start_address());
}

void Engine::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  auto* extension = payload.get_extension<CommandExtension>();
  if (extension == nullptr) return payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
  try {
    if (!opcodes_[static_cast<std::size_t>(extension->command->opcode())]) {
      throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "the opcode is for another kind of engine");
    }
    if (clock_.now().value() > kLastTick)
      throw DeviceFault(VP_NPU_FAULT_WATCHDOG, "simulated time is about to overflow");
    delay = execute(*extension);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  } catch (const DeviceFault& fault) {
    extension->fault = fault;
    payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
  }
}

}  // namespace vp_npu
