#include "models/npu/npu.hpp"

#include <algorithm>

#include "include/vp_npu/hardware.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "models/command_processor/command_processor.hpp"
#include "models/common/registry.hpp"
#include "models/dma/dma_engine.hpp"
#include "models/interconnect/interconnect.hpp"
#include "models/link/link.hpp"
#include "models/mac/mac_array.hpp"
#include "models/npu/power_control.hpp"
#include "models/npu/register_file.hpp"
#include "models/sram/sram.hpp"
#include "models/transport/memory_port.hpp"
#include "models/vector/vector_unit.hpp"

namespace vp_npu {

template <class Module>
Module& Npu::add(const Registry& registry, const std::string& name) {
  auto owner = registry.make<Module>(name.c_str(), hardware_, clock_, probe_);
  Module& component = *owner;
  components_.push_back(std::move(owner));
  return component;
}

Npu::Npu(const sc_core::sc_module_name& name, const HardwareDescription& hardware)
    : Npu(name, hardware.detail().hardware, *hardware.detail().registry) {}

Npu::Npu(const sc_core::sc_module_name& name, Hardware hardware, const Registry& registry)
    : sc_module(name),
      hardware_(std::move(hardware)),
      clock_(hardware_.clock_mhz()),
      registers_(std::make_unique<RegisterFile>("registers", hardware_, clock_, probe_)),
      link_(std::make_unique<Link>("link", hardware_, clock_, probe_)) {
  regs.bind(registers_->port);
  registers_->irq.bind(irq);
  registers_->reset.bind(reset);

  auto& interconnect = add<Interconnect>(registry, "interconnect");
  memory_port_ = std::make_unique<MemoryPort>("memory_port", hardware_, clock_, probe_,
                                              interconnect.memory, mem);
  registers_->launch().on_reset([this] { memory_port_->cancel(); });
  registers_->launch().power_control = PowerControl(hardware_, clock_, interconnect, probe_);

  auto& processor = add<CommandProcessor>(registry, "command_processor");
  processor.control.bind(registers_->launch());
  processor.memory.bind(interconnect.initiators);

  for (int core = 0; core < hardware_.cores(); ++core)
    add_core(core, registry, processor, interconnect);
}

void Npu::add_core(int core, const Registry& registry, CommandProcessor& processor,
                   Interconnect& interconnect) {
  const std::string prefix = hardware_.cores() == 1 ? "" : "core" + std::to_string(core) + "_";
  auto& sram = add<Sram>(registry, prefix + "sram");
  srams_.push_back(&sram);
  link_->srams.bind(sram.port);
  const auto connect = [&](Engine& engine, auto& memory) {
    processor.engines.bind(engine.commands);
    engine.sram.bind(memory);
  };
  connect(add<MacArray>(registry, prefix + queue_name(kMacQueue)), sram.port);
  connect(add<VectorUnit>(registry, prefix + queue_name(kVectorQueue)), sram.port);
  for (int engine = 0; engine < hardware_.dma_engines(); ++engine) {
    auto& dma = add<DmaEngine>(registry, prefix + queue_name(kFirstDmaQueue + engine));
    connect(dma, link_->engines);
    dma.memory.bind(interconnect.initiators);
  }
}

Npu::~Npu() = default;

void Npu::run_ahead_if_built_in(const Registry& registry) {
  const auto is_built_in = [&](Role role) { return registry.chosen(role, hardware_).is_built_in; };
  clock_.may_run_ahead_ = hardware_.platform.text("transport") == "tile" &&
                          std::all_of(kRoles.begin(), kRoles.end(), is_built_in);
}

bool Npu::peek_sram(std::int64_t offset, std::uint8_t* bytes, std::int64_t length,
                    std::int64_t core) const {
  return srams_.at(core)->peek(offset, bytes, length);
}

const std::optional<FaultReport>& Npu::last_fault() const {
  return registers_->launch().last_fault();
}

}  // namespace vp_npu
