#include "models/transport/memory_port.hpp"

namespace vp_npu {

MemoryPort::MemoryPort(const sc_core::sc_module_name& name, const Hardware& /*hardware*/,
                       const Clock& /*clock*/, Probe& /*probe*/,
                       tlm::tlm_initiator_socket<>& inside, tlm::tlm_initiator_socket<>& outside)
    : sc_module(name) {
  inside.bind(outside);
}

MemoryPort::~MemoryPort() = default;

void MemoryPort::cancel() {}

}  // namespace vp_npu
