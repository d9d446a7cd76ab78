// A LoRA adapter as the streams of a workload read it, wherever a launch says that it lies.
#pragma once

#include <cstdint>

#include "compiler/weights/packing.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

std::int64_t adapter_bytes(const Workload& workload, const Hardware& hardware);

// Padding is not written.
void write_adapter(const Workload& workload, const Hardware& hardware, const WeightSource& source,
                   const ByteSink& sink);

// `base`, and an adapter that changes nothing.
WeightSource with_blank_adapter(WeightSource base);

}  // namespace vp_npu
