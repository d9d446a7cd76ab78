// The command processor and the engines that compute.
#include "models/arch/builtin/adder_tree_timing.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/simd_timing.hpp"
#include "models/arch/builtin/systolic_timing.hpp"

namespace vp_npu {
namespace {

template <class Timing>
void describe_mac_costs(const Parameters& parameters, CostModel& costs) {
  const Timing timing(parameters);
  costs.matmul_cycles = [timing](const Matmul& matmul) { return timing.cycles(matmul); };
  costs.peak_macs_per_cycle = [timing](DataType activations) {
    return timing.peak_macs_per_cycle(activations);
  };
}

}  // namespace

ModelDeclaration describe_in_order_command_processor() {
  return {
      {Role::kCommandProcessor,
       "in_order",
       "a sequencer per core that issues in order into a queue per engine",
       {Parameter::integer("issue_cycles", 2, 1, 1e6, "per instruction"),
        Parameter::integer("queue_depth", 32, 1, 1024,
                           "commands per engine, the running one included"),
        Parameter::integer("instruction_buffer_kb", 64, 1, 16384, "longer loops are fetched again"),
        Parameter::integer("operator_cycles", 0, 0, 1e9,
                           "to launch an operator, with every engine idle"),
        Parameter::integer("launch_cycles", 0, 0, 1e10, "from the doorbell to the first fetch")}},
      [](const Parameters& parameters, CostModel& costs) {
        costs.issue_cycles = parameters.integer("issue_cycles");
        costs.operator_cycles = parameters.integer("operator_cycles");
      }};
}

ModelDeclaration describe_systolic_mac() {
  return {
      {Role::kMac,
       "systolic",
       "a systolic array that takes 8 bits of each activation a cycle",
       {Parameter::choice("dataflow", {"ws", "os"}, "weight- or output-stationary"),
        Parameter::flag("overlap_weight_load", true, "folds run back to back"),
        Parameter::integer("weight_load_bytes_per_cycle", 256, 1, 1 << 24, "of unpacked weights"),
        Parameter::integer("accumulator_rows", 512, 1, 1 << 21,
                           "rows of partial sums (ws); a taller input loads the weights again"),
        Parameter::real("sustained_share", 1, 0.001, 1,
                        "of its cycles in which the array advances"),
        Parameter::real("sustained_macs_per_cycle", 0, 0, 1e7,
                        "a cap for all types alike; 0 for none")}},
      describe_mac_costs<SystolicTiming>};
}

ModelDeclaration describe_adder_tree_mac() {
  return {
      {Role::kMac,
       "adder_tree",
       "dot-product units that sum a broadcast row in trees of adders",
       {Parameter::integer("adder_levels_per_cycle", 2, 1, 10, "of a tree, between its registers"),
        Parameter::integer("weight_load_bytes_per_cycle", 256, 1, 1 << 24, "of unpacked weights"),
        Parameter::integer("accumulator_rows", 32, 1, 1 << 21,
                           "rows of partial sums; a taller input loads the weights again")}},
      describe_mac_costs<AdderTreeTiming>};
}

ModelDeclaration describe_simd_vector() {
  return {{Role::kVector,
           "simd",
           "a pipelined SIMD unit with 16-bit lanes",
           {Parameter::integer("lanes", 128, 1, 65536, "elements per step"),
            Parameter::integer("startup_cycles", 8, 0, 1e6, "per command, to fill the pipeline"),
            Parameter::integer("function_steps", 2, 1, 256, "for an exponential or a reciprocal"),
            Parameter::integer("wide_step_cycles", 2, 1, 64,
                               "per step on 32-bit operands; narrower ones take one"),
            Parameter::real("sustained_share", 1, 0.001, 1,
                            "of its cycles in which the unit advances")}},
          [](const Parameters& parameters, CostModel& costs) {
            costs.vector_cycles = SimdTiming(parameters);
          }};
}

}  // namespace vp_npu
