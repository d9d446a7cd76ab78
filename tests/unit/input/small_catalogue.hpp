// Models with the names and parameters that the shipped preset mentions, and nothing behind them.
#pragma once

#include "models/arch/hardware.hpp"

namespace vp_npu::test {

inline Catalogue small_catalogue() {
  return {{Role::kCommandProcessor, "in_order"},
          {Role::kDma, "strided"},
          {Role::kSram, "banked", "", {Parameter::integer("bank_bytes", 64, 1, 1024, "")}},
          {Role::kSram, "ideal"},
          {Role::kMac,
           "systolic",
           "",
           {Parameter::choice("dataflow", {"ws", "os"}, ""),
            Parameter::flag("overlap_weight_load", true, "")}},
          {Role::kVector, "simd", "", {Parameter::integer("lanes", 128, 1, 1024, "")}},
          {Role::kInterconnect, "shared_bus"},
          {Role::kDram,
           "banked",
           "",
           {Parameter::flag("bank_hash", true, ""),
            Parameter::choice("address_mapping", {"row_bank_column"}, ""),
            Parameter::choice("refresh", {"all_bank", "per_bank"}, "")}},
          {Role::kDram, "fixed", "", {Parameter::real("latency_ns", 40, 0, 1000, "")}}};
}

}  // namespace vp_npu::test
