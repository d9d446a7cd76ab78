// What moves and holds data on the chip.
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/transfer_formulas.hpp"

namespace vp_npu {
namespace {

void describe_bus_costs(const Parameters& parameters, CostModel& costs) {
  costs.interconnect_latency_cycles = bus_round_trip_cycles(parameters);
  costs.interconnect_bytes_per_cycle = bus_bytes_per_cycle(parameters);
}

std::vector<Parameter> sram_bandwidth_parameters() {
  return {Parameter::integer("bank_bytes_per_cycle", 64, 1, 4096, "the width of a bank's word"),
          Parameter::integer("ports", 1, 1, 16, "words that a bank reads or writes a cycle")};
}

void describe_sram_bandwidth(const Parameters& parameters, CostModel& costs) {
  costs.sram_bytes_per_cycle = static_cast<double>(sram_bytes_per_cycle(parameters));
}

}  // namespace

ModelDeclaration describe_strided_dma() {
  return {
      {Role::kDma,
       "strided",
       "moves three-dimensional tiles, one command at a time",
       {Parameter::integer("bytes_per_cycle", 64, 1, 65536, "per engine"),
        Parameter::integer("setup_cycles", 16, 0, 1e6, "per command, before its first request")}},
      [](const Parameters& parameters, CostModel& costs) {
        costs.dma_setup_cycles = parameters.integer("setup_cycles");
        costs.dma_cycles = [width = parameters.integer("bytes_per_cycle")](const Shape& shape) {
          return dma_beats(shape.merged(), width);
        };
      }};
}

ModelDeclaration describe_shared_bus_interconnect() {
  return {{Role::kInterconnect,
           "shared_bus",
           "one bus whose width is shared among transfers",
           {Parameter::integer("latency_cycles", 8, 0, 100000, "each way"),
            Parameter::real("bytes_per_cycle", 256, 1, 65536, "reads and writes together")}},
          describe_bus_costs};
}

ModelDeclaration describe_banked_sram() {
  std::vector<Parameter> parameters = sram_bandwidth_parameters();
  parameters.push_back(Parameter::integer("interleave_words", 1, 1, 1 << 20,
                                          "consecutive words that lie in the same bank"));
  parameters.push_back(Parameter::integer("queue_words", 64, 1, 1024,
                                          "requests that each operand may have outstanding"));
  return {
      {Role::kSram, "banked", "interleaved banks that serve the oldest command first", parameters},
      describe_sram_bandwidth};
}

ModelDeclaration describe_ideal_sram() {
  return {{Role::kSram, "ideal", "gives each engine the peak bandwidth, without conflicts",
           sram_bandwidth_parameters()},
          describe_sram_bandwidth};
}

}  // namespace vp_npu
