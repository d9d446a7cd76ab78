// The NPU's way to memory. Inside it everything speaks tiles and plain b_transport; here they
// become what the hardware's `transport` says.
#pragma once

#include <memory>
#include <systemc>
#include <tlm>

namespace vp_npu {

class Clock;
class Converter;
class Probe;
struct Hardware;

class MemoryPort : public sc_core::sc_module {
 public:
  // Binds the interconnect's socket to the NPU's: on `tile` directly, else through a converter.
  MemoryPort(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
             Probe& probe, tlm::tlm_initiator_socket<>& inside,
             tlm::tlm_initiator_socket<>& outside);
  ~MemoryPort() override;

  // From any process; never waits. The transfers in flight issue no more bursts, and return an
  // error once those outstanding have ended. Later transfers are served as usual. A `tile`
  // transfer is one call to the memory, so it runs to its end.
  void cancel();

 private:
  std::unique_ptr<Converter> converter_;
};

}  // namespace vp_npu
