// The stand-alone platform: a host, one NPU, an interrupt controller, a DRAM and perhaps a GPU.
#pragma once

#include <memory>
#include <systemc>

#include "models/npu/npu.hpp"
#include "platform/soc/host.hpp"
#include "platform/soc/interrupt_controller.hpp"
#include "platform/soc/register_bus.hpp"
#include "platform/soc/system_bus.hpp"

namespace vp_npu {

class Dram;
class Helper;
class TrafficGenerator;

class Soc : public sc_core::sc_module {
 public:
  Soc(const sc_core::sc_module_name& name, Hardware hardware, const Registry& registry,
      bool has_gpu = false, bool host_executes = false);
  ~Soc() override;

  Npu& npu() { return npu_; }
  Host& host() { return host_; }
  Helper* gpu() { return gpu_.get(); }
  Helper* host_executor() { return host_executor_.get(); }
  const Hardware& hardware() const { return hardware_; }

 private:
  Hardware hardware_;
  Clock clock_;
  Npu npu_;
  Host host_;
  SystemBus bus_{"bus"};
  RegisterBus register_bus_{"register_bus"};
  InterruptController interrupts_{"interrupts"};
  std::unique_ptr<Dram> dram_;
  std::unique_ptr<Helper> gpu_, host_executor_;
  std::unique_ptr<TrafficGenerator> traffic_;  // if the hardware asks for it
  sc_core::sc_signal<bool> npu_irq_{"npu_irq"}, gpu_irq_{"gpu_irq"}, irq_{"irq"};
  sc_core::sc_signal<bool> executed_{"executed"};
};

// The DRAM below the background traffic's.
std::int64_t usable_dram_bytes(const Hardware& hardware);

// Throws InputError if background traffic would touch a context that starts the DRAM.
void check_traffic_range(const Hardware& hardware, std::int64_t context_bytes);

}  // namespace vp_npu
