// One engine of each kind on an SRAM, with a simple system memory behind the DMA engine.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/common/clock.hpp"
#include "models/common/command_extension.hpp"
#include "models/common/registry.hpp"
#include "models/common/tile.hpp"
#include "models/dma/dma_engine.hpp"
#include "models/dma/dma_models.hpp"
#include "models/mac/mac_array.hpp"
#include "models/mac/mac_models.hpp"
#include "models/probe/probe.hpp"
#include "models/sram/sram.hpp"
#include "models/sram/sram_models.hpp"
#include "models/vector/vector_models.hpp"
#include "models/vector/vector_unit.hpp"

namespace vp_npu::test {

using Settings = std::map<std::string, ParameterValue>;

inline Registry engine_models() {
  Registry registry;
  for (const auto model : {systolic_mac, simd_vector, strided_dma, banked_sram, ideal_sram}) {
    registry.add(model());
  }
  return registry;
}

// The default engines, but for some parameters of one role.
inline Hardware engine_hardware(Role role = Role::kSram, const Settings& settings = {}) {
  Hardware hardware = default_hardware(engine_models().catalogue());
  for (const auto& [name, value] : settings) hardware[role].parameters.values.at(name) = value;
  return hardware;
}

inline Hardware moving_data(Hardware hardware = engine_hardware()) {
  hardware.moves_data = true;
  return hardware;
}

struct Outcome {
  Cycles cycles = 0;
  Work work;
  std::optional<DeviceFault> fault;

  vp_npu_fault fault_code() const { return fault ? fault->code() : VP_NPU_FAULT_NONE; }
  std::string fault_text() const { return fault ? fault->what() : ""; }
};

class EngineBench : public sc_core::sc_module {
 public:
  // The system memory, from address 0.
  std::vector<std::uint8_t> system = std::vector<std::uint8_t>(4096);
  Cycles memory_waits = 0;
  Cycles memory_annotates = 0;
  bool memory_knows_tiles = true;
  std::vector<Shape> tiles;  // all that it was sent

  explicit EngineBench(Hardware hardware,
                       const sc_core::sc_module_name& name = sc_core::sc_gen_unique_name("bench"))
      : sc_module(name), hardware_(std::move(hardware)), sram_(make<Sram>("sram")) {
    auto dma = make<DmaEngine>("dma");
    dma->memory.bind(memory_);
    memory_.register_b_transport(this, &EngineBench::serve_tile);
    engines_[kMacQueue] = make<MacArray>("mac");
    engines_[kVectorQueue] = make<VectorUnit>("vector");
    engines_[kFirstDmaQueue] = std::move(dma);
    for (std::size_t queue = 0; queue < engines_.size(); ++queue) {
      commands_[queue].bind(engines_[queue]->commands);
      engines_[queue]->sram.bind(sram_->port);
    }
    sram_port_.bind(sram_->port);
  }

  // Simulates until the command has finished.
  template <class Fields>
  Outcome run(QueueId queue, Opcode opcode, const Fields& fields) {
    const Instruction instruction{opcode, queue};
    Command command{&instruction};
    std::memcpy(command.fields.data(), &fields, sizeof fields);
    auto* extension = new CommandExtension;
    extension->command = &command;
    tlm::tlm_generic_payload payload;
    payload.set_extension(extension);
    const Cycles start = now();
    sc_core::sc_spawn([&] {
      sc_core::sc_time delay;
      commands_[queue]->b_transport(payload, delay);
      wait(delay);
    });
    sc_core::sc_start();
    return {now() - start, extension->work, extension->fault};
  }

  // As one more engine would, `start` cycles into the simulation.
  SramTiming claim(Cycles start, const Footprint& footprint, Cycles engine_cycles) {
    sc_core::sc_spawn([&] { wait(clock_.cycles(start - now())); });
    sc_core::sc_start();
    auto* extension = new SramClaim;
    extension->footprint = &footprint;
    extension->engine_cycles = engine_cycles;
    tlm::tlm_generic_payload payload;
    payload.set_extension(extension);
    sc_core::sc_time delay;
    sram_port_->b_transport(payload, delay);
    return extension->timing;
  }

  // Null in timing runs.
  std::uint8_t* sram_data() {
    if (!sc_core::sc_start_of_simulation_invoked()) sc_core::sc_start(sc_core::SC_ZERO_TIME);
    tlm::tlm_generic_payload request;
    tlm::tlm_dmi grant;
    return sram_port_->get_direct_mem_ptr(request, grant) ? grant.get_dmi_ptr() : nullptr;
  }

  Cycles now() const { return clock_.now_ps() / 1000; }

 private:
  template <class Module>
  std::unique_ptr<Module> make(const char* name) {
    return engine_models().make<Module>(name, hardware_, clock_, probe_);
  }

  void serve_tile(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    auto& tile = *payload.get_extension<TileExtension>();
    tiles.push_back(tile.shape);
    tile.acknowledged = memory_knows_tiles;
    const bool fits = payload.get_address() + tile.shape.extent() <= system.size();
    payload.set_response_status(fits ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (!fits || tile.shape.empty()) return;
    wait(delay + clock_.cycles(memory_waits));
    delay = clock_.cycles(memory_annotates);
    if (tile.data == nullptr) return;
    for_each_run({payload.get_address(), tile.shape}, [&](Address at, auto plane, auto row) {
      if (tile.plane_indices) at += (tile.plane_indices[plane] - plane) * tile.shape.plane_pitch;
      std::uint8_t* local = tile.data + plane * tile.data_plane_pitch + row * tile.data_row_pitch;
      const bool reads = tile.direction == Direction::kRead;
      std::memcpy(reads ? local : &system[at], reads ? &system[at] : local, tile.shape.run_bytes);
    });
  }

  Hardware hardware_;
  Clock clock_{1000};
  Probe probe_;
  std::unique_ptr<Sram> sram_;
  std::array<std::unique_ptr<Engine>, 3> engines_;
  std::array<tlm_utils::simple_initiator_socket<EngineBench>, 3> commands_;
  tlm_utils::simple_initiator_socket<EngineBench> sram_port_;
  tlm_utils::simple_target_socket<EngineBench> memory_;
};

}  // namespace vp_npu::test
