// What the built-in DMA engine, bus and SRAMs share with their cost formulas.
#pragma once

#include "models/arch/config/parameters.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

inline Cycles dma_beats(const Shape& shape, std::int64_t bytes_per_cycle) {
  return ceil_div(shape.run_bytes, bytes_per_cycle) * shape.rows * shape.planes;
}

inline Cycles bus_round_trip_cycles(const Parameters& parameters) {
  return 2 * parameters.integer("latency_cycles");
}

inline double bus_bytes_per_cycle(const Parameters& parameters) {
  return parameters.real("bytes_per_cycle");
}

inline std::int64_t sram_bytes_per_cycle(const Parameters& parameters) {
  return parameters.integer("banks") * parameters.integer("ports") *
         parameters.integer("bank_bytes_per_cycle");
}

}  // namespace vp_npu
