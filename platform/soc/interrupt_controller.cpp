#include "platform/soc/interrupt_controller.hpp"

#include <algorithm>

#include "firmware/little_endian.h"

namespace vp_npu {

InterruptController::InterruptController(const sc_core::sc_module_name& name) : sc_module(name) {
  port.register_b_transport(this, &InterruptController::b_transport);
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&written_);
  for (sc_core::sc_in<bool>& line : lines) options.set_sensitivity(&line);
  sc_core::sc_spawn([this] { irq.write(claim() != kNoVector); }, "drive_irq", &options);
}

void InterruptController::b_transport(tlm::tlm_generic_payload& payload,
                                      sc_core::sc_time& /*delay*/) {
  if (payload.get_byte_enable_ptr() != nullptr)
    return payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  if (payload.get_data_length() != 4)
    return payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  std::uint32_t value = vp_npu_read32(payload.get_data_ptr());
  payload.set_response_status(access(payload.is_write(), payload.get_address(), value));
  if (payload.is_read()) vp_npu_write32(payload.get_data_ptr(), value);
  if (payload.is_write()) written_.notify(sc_core::SC_ZERO_TIME);
}

tlm::tlm_response_status InterruptController::access(bool writes, std::uint64_t offset,
                                                     std::uint32_t& value) {
  const auto keep = [&](std::uint32_t& word, std::uint32_t values) {
    if (writes) word = value % values;
    value = word;
    return tlm::TLM_OK_RESPONSE;
  };
  if (offset == kEnable) return keep(enabled_, 1 << kSources);
  if (const std::uint64_t source = (offset - kFirstVector) / 4;
      offset % 4 == 0 && source < kSources)
    return keep(vectors_[source], kVectors);
  if (offset != kPending && offset != kClaim) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  value = offset == kClaim ? claim() : pending();
  return writes ? tlm::TLM_COMMAND_ERROR_RESPONSE : tlm::TLM_OK_RESPONSE;
}

std::uint32_t InterruptController::pending() const {
  std::uint32_t bits = 0;
  for (std::size_t source = 0; source < kSources; ++source)
    bits |= lines[source].read() ? 1U << source : 0;
  return bits;
}

std::uint32_t InterruptController::claim() const {
  std::uint32_t vector = kNoVector;
  for (std::size_t source = 0; source < kSources; ++source) {
    if (((pending() & enabled_) >> source & 1) != 0) vector = std::min(vector, vectors_[source]);
  }
  return vector;
}

}  // namespace vp_npu
