// What the compiler knows about speed and energy. Each chosen component model fills in its own
// part.
#pragma once

#include <functional>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/opcodes.hpp"
#include "models/arch/power/energy_prices.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

struct CostModel {
  double cycle_ns = 1;
  EnergyPrices energy;

  // Command processor
  Cycles issue_cycles = 0;     // per instruction
  Cycles operator_cycles = 0;  // per operator

  // MAC array and vector unit, without SRAM conflicts
  std::function<Cycles(const Matmul&)> matmul_cycles;
  std::function<double(DataType activations)> peak_macs_per_cycle;
  std::function<Cycles(Opcode, const Vector&)> vector_cycles;

  // SRAM
  double sram_bytes_per_cycle = 0;

  // One DMA engine
  Cycles dma_setup_cycles = 0;
  std::function<Cycles(const Shape&)> dma_cycles;

  // Interconnect
  Cycles interconnect_latency_cycles = 0;  // there and back
  double interconnect_bytes_per_cycle = 0;

  // On-chip link: once for each transfer that reaches another core's SRAM or the weight cache
  Cycles link_latency_cycles = 0;
  double weight_cache_bytes_per_cycle = 0;  // for all transfers together

  // DRAM: the time that a transfer alone keeps it busy, refresh included, and the wait before that.
  std::function<double(Direction, const Shape&)> dram_busy_ns;
  double dram_latency_ns = 0;
  std::function<double(Direction, const Shape&)> dram_activates;  // may be empty
};

}  // namespace vp_npu
