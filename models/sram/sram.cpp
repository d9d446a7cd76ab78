#include "models/sram/sram.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace vp_npu {
namespace {

DeviceFault out_of_range(const Access& access, std::int64_t size_bytes) {
  return {VP_NPU_FAULT_OUT_OF_RANGE,
          fmt::format("a {} that spans {} bytes from {:#x} does not fit the SRAM's {} bytes",
                      access.direction == Direction::kRead ? "read" : "write",
                      access.region.shape.extent(), access.region.address, size_bytes)};
}

}  // namespace

Sram::Sram(const sc_core::sc_module_name& name, const ComponentContext& context)
    : sc_module(name),
      size_bytes_(context.hardware.sram_bytes()),
      data_(context.hardware.moves_data ? size_bytes_ : 0) {
  port.register_b_transport(this, &Sram::b_transport);
  port.register_get_direct_mem_ptr(this, &Sram::get_direct_mem_ptr);
}

bool Sram::peek(std::int64_t offset, std::uint8_t* bytes, std::int64_t length) const {
  if (offset < 0 || length > static_cast<std::int64_t>(data_.size()) - offset) return false;
  std::copy_n(data_.begin() + offset, length, bytes);
  return true;
}

void Sram::b_transport(int /*engine*/, tlm::tlm_generic_payload& payload,
                       sc_core::sc_time& /*delay*/) {
  auto* claim = payload.get_extension<SramClaim>();
  if (claim == nullptr) return payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
  SramDemand* const demand = claim->demand;
  if (demand != nullptr && demand->is_known) {
    claim->bytes = demand->bytes;
    claim->end = demand->end;
  } else if (!measure(*claim)) {
    return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  if (claim->checks_only) return;
  claim->timing = serve(*claim);
  if (demand == nullptr) return;
  demand->is_known = true;
  demand->bytes = claim->bytes;
  demand->end = claim->end;
}

// Fills in the claim's `bytes` and `end`, or else its fault.
[[gnu::noinline]] bool Sram::measure(SramClaim& claim) const {
  claim.bytes = claim.end = 0;
  for (const Access& access : *claim.footprint) {
    if (access.space != Space::kLocal) continue;
    const auto start = static_cast<std::int64_t>(access.region.address);
    const std::int64_t extent = access.region.shape.extent();
    if (start < 0 || extent > size_bytes_ - start) {
      claim.fault = out_of_range(access, size_bytes_);
      return false;
    }
    claim.bytes += access.region.shape.bytes() * access.passes;
    claim.end = std::max(claim.end, start + extent);
  }
  return true;
}

bool Sram::get_direct_mem_ptr(int /*engine*/, tlm::tlm_generic_payload& /*payload*/,
                              tlm::tlm_dmi& grant) {
  if (data_.empty()) return false;
  grant.set_dmi_ptr(data_.data());
  grant.set_start_address(0);
  grant.set_end_address(size_bytes_ - 1);
  grant.allow_read_write();
  return true;
}

}  // namespace vp_npu
