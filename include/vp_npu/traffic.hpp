// Background traffic, such as a display's or a CPU's. Link vp_npu::models.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <systemc>
#include <tlm>

#include "include/vp_npu/hardware.hpp"
#include "models/transport/traffic_generator.hpp"

namespace vp_npu {

// Goes round the pattern's range on the description's transport. It runs from the start, and stops
// by itself once nothing else is pending, so two of them keep each other going.
class TrafficModule : public sc_core::sc_module {
 public:
  tlm::tlm_initiator_socket<> mem{"mem"};

  // Throws std::invalid_argument for a pattern that makes no sense.
  TrafficModule(const sc_core::sc_module_name& name, const HardwareDescription& hardware,
                const TrafficPattern& pattern);
  ~TrafficModule() override;

  void stop();
  void resume();

  // "traffic.read_bytes" and "traffic.write_bytes", since the start.
  const std::map<std::string, std::int64_t>& counters() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vp_npu
