// Another user of the memory, such as a display or a CPU: it goes round an address range at a
// steady rate, on the hardware's transport.
#pragma once

#include <cstdint>
#include <systemc>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/arch/region.hpp"
#include "models/probe/probe.hpp"
#include "models/transport/memory_port.hpp"

namespace vp_npu {

struct TrafficPattern {
  double gbps = 1;
  std::int64_t transfer_bytes = 4096;  // one is in flight at a time
  double write_share = 0;              // writes put zeros into the range
  Address base = 0;
  std::int64_t range_bytes = 32 * kMiB;
};

class TrafficGenerator : public sc_core::sc_module {
 public:
  tlm::tlm_initiator_socket<> memory{"memory"};

  // Counts `traffic.read_bytes` and `traffic.write_bytes` in `probe`, which outlives it, as
  // `clock` does. Throws std::invalid_argument for a pattern that makes no sense.
  TrafficGenerator(const sc_core::sc_module_name& name, const TrafficPattern& pattern,
                   const Hardware& hardware, const Clock& clock, Probe& probe);

  // It runs from the start, and stops by itself when nothing else in the simulation is pending, so
  // that it hides neither the end nor a deadlock. Two generators keep each other going.
  void stop() { running_ = false; }
  void resume();

 private:
  void run();
  void send(Direction direction, Address address);

  TrafficPattern pattern_;
  const Clock& clock_;
  std::int64_t& read_bytes_;
  std::int64_t& write_bytes_;
  Probe port_probe_;  // keeps its bursts out of the NPU's counters
  tlm_utils::simple_initiator_socket<TrafficGenerator> tiles_{"tiles"};
  MemoryPort port_;
  bool running_ = true;
  sc_core::sc_event resumed_;
};

}  // namespace vp_npu
