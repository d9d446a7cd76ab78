#pragma once

#include <memory>
#include <optional>
#include <systemc>
#include <tlm>
#include <vector>

#include "models/arch/hardware.hpp"
#include "models/command_processor/launch_control.hpp"
#include "models/common/clock.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {

class CommandProcessor;
class Interconnect;
class Link;
class MemoryPort;
class HardwareDescription;
class RegisterFile;
class Registry;
class Sram;

// The whole NPU but its DRAM, made of the models that the hardware description names.
class Npu : public sc_core::sc_module {
 public:
  tlm::tlm_target_socket<> regs{"regs"};
  tlm::tlm_initiator_socket<> mem{"mem"};
  sc_core::sc_out<bool> irq{"irq"};
  // Active high. It may stay unbound.
  sc_core::sc_port<sc_core::sc_signal_in_if<bool>, 1, sc_core::SC_ZERO_OR_MORE_BOUND> reset{
      "reset"};

  Npu(const sc_core::sc_module_name& name, const HardwareDescription& hardware);
  Npu(const sc_core::sc_module_name& name, Hardware hardware, const Registry& registry);
  ~Npu() override;

  const Hardware& hardware() const { return hardware_; }
  Probe& probe() { return probe_; }

  // What ended the last launch, if it was a fault.
  const std::optional<FaultReport>& last_fault() const;

  // For debugging: reads a core's SRAM in no time. False beyond it, and if no data moves.
  bool peek_sram(std::int64_t offset, std::uint8_t* bytes, std::int64_t length,
                 std::int64_t core = 0) const;

  // For listeners that wait. Before the end of elaboration.
  void keep_a_thread_per_engine() { clock_.may_run_ahead_ = false; }

 private:
  friend class Soc;

  // For a platform whose way to memory never waits, and whose DRAM is `registry`'s. Only the
  // built-in models are known to go by the clock and not by the kernel's time.
  void run_ahead_if_built_in(const Registry& registry);

  template <class Module>
  Module& add(const Registry& registry, const std::string& name);
  void add_core(int core, const Registry& registry, CommandProcessor& processor,
                Interconnect& interconnect);

  Hardware hardware_;
  Clock clock_;
  Probe probe_;
  std::unique_ptr<RegisterFile> registers_;
  std::unique_ptr<MemoryPort> memory_port_;
  std::unique_ptr<Link> link_;
  std::vector<std::unique_ptr<sc_core::sc_module>> components_;
  std::vector<const Sram*> srams_;  // by core
};

}  // namespace vp_npu
