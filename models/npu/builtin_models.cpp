#include "models/npu/builtin_models.hpp"

#include <utility>

#include "models/command_processor/command_processor_models.hpp"
#include "models/dma/dma_models.hpp"
#include "models/dram/dram_models.hpp"
#include "models/interconnect/interconnect_models.hpp"
#include "models/mac/mac_models.hpp"
#include "models/sram/sram_models.hpp"
#include "models/vector/vector_models.hpp"

namespace vp_npu {

Registry builtin_models() {
  Registry registry;
  for (const auto model :
       {in_order_command_processor, strided_dma, banked_sram, ideal_sram, systolic_mac,
        adder_tree_mac, simd_vector, shared_bus_interconnect, lpddr_dram, fixed_latency_dram}) {
    Implementation implementation = model();
    implementation.is_built_in = true;
    registry.add(std::move(implementation));
  }
  return registry;
}

}  // namespace vp_npu
