// How an engine asks the SRAM for the bandwidth of one command.
#pragma once

#include <cstdint>
#include <optional>
#include <tlm>
#include <vector>

#include "models/arch/fault.hpp"
#include "models/arch/isa/footprint.hpp"

namespace vp_npu {

struct SramTiming {
  Cycles cycles = 0;           // until the last access, and at least the engine's own time
  Cycles conflict_cycles = 0;  // the part of them that an SRAM without conflicts would save
};

// What an SRAM has worked out from a footprint. The engine keeps it for the next claim of the same.
struct SramDemand {
  bool is_known = false;  // and then in range
  std::int64_t bytes = 0;
  std::int64_t end = 0;

  // For a model with banks.
  Cycles cycles_at_peak = 0;
  double cycles_alone = 0;
  double most_words = 0;
  std::vector<double> words;  // per bank
};

// Rides on a TLM_IGNORE_COMMAND payload, sent as the command starts. The SRAM never waits.
struct SramClaim : tlm::tlm_extension<SramClaim> {
  const Footprint* footprint = nullptr;  // accesses to system memory are ignored
  Cycles engine_cycles = 0;              // the engine spreads its accesses evenly over these
  SramDemand* demand = nullptr;          // may be null
  bool checks_only = false;  // asks whether the accesses are in range, and claims nothing

  // The answer.
  SramTiming timing;
  std::int64_t bytes = 0;
  std::int64_t end = 0;              // just past the highest byte
  std::optional<DeviceFault> fault;  // set along with an error response

  tlm::tlm_extension_base* clone() const override { return new SramClaim(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const SramClaim&>(other);
  }
};

}  // namespace vp_npu
