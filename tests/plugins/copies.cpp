// A plug-in with its own copy of every role's default model, named "copy" and without cost
// formulas. The environment's DEFECT plants a mistake in it.
#include <cstdlib>
#include <string>

#include "models/command_processor/command_processor_models.hpp"
#include "models/dma/dma_models.hpp"
#include "models/dram/dram_models.hpp"
#include "models/interconnect/interconnect_models.hpp"
#include "models/mac/mac_models.hpp"
#include "models/plugin/entry_point.hpp"
#include "models/sram/sram_models.hpp"
#include "models/vector/vector_models.hpp"

namespace vp_npu {
namespace {

bool has_defect(const std::string& name) {
  const char* planted = std::getenv("DEFECT");
  return planted != nullptr && planted == name;
}

std::vector<Implementation> copies() {
  std::vector<Implementation> models;
  for (const auto original : {in_order_command_processor, strided_dma, banked_sram, systolic_mac,
                              simd_vector, shared_bus_interconnect, lpddr_dram}) {
    Implementation& model = models.emplace_back(original());
    model.describe_costs = nullptr;
    if (has_defect("formula")) {
      model.describe_costs = [](const Parameters&, CostModel& costs) {
        costs.vector_cycles = [](Opcode, const Vector&) { return Cycles{1}; };
      };
    }
    if (!has_defect("built_in_name")) model.info.name = "copy";
  }
  if (has_defect("twice")) models.push_back(models.back());
  if (has_defect("empty")) models.clear();
  return models;
}

}  // namespace
}  // namespace vp_npu

// A program that read past a wrong field would call a null pointer.
extern "C" const vp_npu::Plugin* vp_npu_plugin() {
  using namespace vp_npu;
  static const Plugin kNewer{kPluginInterfaceVersion + 1, kPluginLayout};
  static const Plugin kOtherLayout{kPluginInterfaceVersion, kPluginLayout + 1};
  static const Plugin kOwnKernel{kPluginInterfaceVersion, kPluginLayout, [] { return "another"; }};
  if (has_defect("version")) return &kNewer;
  if (has_defect("layout")) return &kOtherLayout;
  return has_defect("kernel") ? &kOwnKernel : plugin_of<copies>();
}
