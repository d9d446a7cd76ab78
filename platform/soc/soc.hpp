// The stand-alone platform: a host, one NPU and a DRAM on a bus. SystemC allows one per process.
#pragma once

#include <memory>
#include <systemc>

#include "models/npu/npu.hpp"
#include "platform/soc/host.hpp"
#include "platform/soc/system_bus.hpp"

namespace vp_npu {

class Dram;
class TrafficGenerator;

class Soc : public sc_core::sc_module {
 public:
  Soc(const sc_core::sc_module_name& name, Hardware hardware, const Registry& registry);
  ~Soc() override;

  Npu& npu() { return npu_; }
  Host& host() { return host_; }

 private:
  Hardware hardware_;
  Clock clock_;
  Npu npu_;
  Host host_;
  SystemBus bus_{"bus"};
  std::unique_ptr<Dram> dram_;
  std::unique_ptr<TrafficGenerator> traffic_;  // if the hardware asks for it
  sc_core::sc_signal<bool> irq_{"irq"};
};

// Throws InputError if background traffic would touch a context that starts the DRAM.
void check_traffic_range(const Hardware& hardware, std::int64_t context_bytes);

}  // namespace vp_npu
