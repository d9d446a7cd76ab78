// Energy by component, in picojoules.
#pragma once

#include <cstdint>

#include "models/arch/units.hpp"

namespace vp_npu {

constexpr double kMjPerPj = 1e-9;

struct Energy {
  double mac = 0;
  double vector = 0;
  double sram = 0;
  double npu_static = 0;
  double dram_transfer = 0;
  double dram_activate = 0;
  double dram_background = 0;

  double npu() const { return mac + vector + sram + npu_static; }
  double dram() const { return dram_transfer + dram_activate + dram_background; }
  double total() const { return npu() + dram(); }

  void add(const Energy& other) {
    mac += other.mac;
    vector += other.vector;
    sram += other.sram;
    npu_static += other.npu_static;
    dram_transfer += other.dram_transfer;
    dram_activate += other.dram_activate;
    dram_background += other.dram_background;
  }
};

// Of the NPU and the DRAM, from the first launch's start to the last one's end.
struct RunPower {
  Picoseconds time = 0;
  double between_launches_pj = 0;
  double peak_mw = 0;  // over any window
  Picoseconds peak_end = 0;
};

}  // namespace vp_npu
