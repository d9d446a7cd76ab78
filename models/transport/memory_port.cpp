#include "models/transport/memory_port.hpp"

#include "models/arch/hardware.hpp"
#include "models/transport/converter.hpp"

namespace vp_npu {

MemoryPort::MemoryPort(const sc_core::sc_module_name& name, const Hardware& hardware,
                       const Clock& clock, Probe& probe, tlm::tlm_initiator_socket<>& inside,
                       tlm::tlm_initiator_socket<>& outside)
    : sc_module(name) {
  const std::string& transport = hardware.platform.text("transport");
  if (transport == "tile") {
    inside.bind(outside);
    return;
  }
  converter_ = transport == "lt" ? make_lt_converter(hardware.platform, clock, probe)
                                 : make_at_converter(hardware.platform, probe);
  inside.bind(converter_->inside);
  converter_->outside.bind(outside);
}

MemoryPort::~MemoryPort() = default;

void MemoryPort::cancel() {
  if (converter_) converter_->cancel();
}

}  // namespace vp_npu
