// What a plug-in library exports.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <systemc>
#include <vector>

#include "models/command_processor/command_processor.hpp"
#include "models/common/clock.hpp"
#include "models/common/command_extension.hpp"
#include "models/common/component.hpp"
#include "models/dma/dma_engine.hpp"
#include "models/dram/dram.hpp"
#include "models/interconnect/interconnect.hpp"
#include "models/mac/mac_array.hpp"
#include "models/probe/probe.hpp"
#include "models/sram/sram.hpp"
#include "models/vector/vector_unit.hpp"

namespace vp_npu {

// Raised by every release that changes a type which a plug-in shares with the program.
constexpr std::uint32_t kPluginInterfaceVersion = 1;

// A C structure. The version stays first for ever, and nothing else is read unless it matches.
struct Plugin {
  std::uint32_t interface_version;
  std::uint32_t layout;
  const char* (*systemc_version)();  // each copy of the SystemC library has its own text
  std::vector<Implementation> (*models)();
};

// Differs if other headers, another standard library or its debug mode changed a shared type's
// size.
constexpr std::uint32_t kPluginLayout = [] {
  std::uint32_t hash = 0;
  for (const std::size_t size :
       {sizeof(Implementation), sizeof(ComponentContext), sizeof(Parameter), sizeof(Hardware),
        sizeof(CostModel), sizeof(Clock), sizeof(Probe), sizeof(Command), sizeof(Execution),
        sizeof(CommandExtension), sizeof(SramClaim), sizeof(TileExtension),
        sizeof(CommandProcessor), sizeof(DmaEngine), sizeof(Sram), sizeof(MacArray),
        sizeof(VectorUnit), sizeof(Interconnect), sizeof(Dram)}) {
    hash = hash * 1000003 + static_cast<std::uint32_t>(size);
  }
  return hash;
}();

// What vp_npu_plugin returns.
template <std::vector<Implementation> (*kModels)()>
const Plugin* plugin_of() {
  static constexpr Plugin kPlugin{kPluginInterfaceVersion, kPluginLayout, sc_core::sc_version,
                                  kModels};
  return &kPlugin;
}

}  // namespace vp_npu

// Each plug-in defines this, and needs to export nothing else.
extern "C" [[gnu::visibility("default")]] const vp_npu::Plugin* vp_npu_plugin();
