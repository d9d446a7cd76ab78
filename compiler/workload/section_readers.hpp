// The parts of `read_workload`. Each fills in its defaults and checks its keys against each other.
#pragma once

#include "compiler/workload/workload.hpp"
#include "compiler/workload/workload_values.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

constexpr std::int64_t kInt4Group = 128;  // weights per scale, unless a key says otherwise

ModelShape read_model(WorkloadValues& values);
Precisions read_precisions(WorkloadValues& values);
SamplingRule read_sampling(WorkloadValues& values, std::int64_t vocab_size);

// Needs the workload's model.
void read_lengths(WorkloadValues& values, Workload& workload);
// The part of that which settles the chunk and the context of the smart_mask layout.
void read_smart_mask(WorkloadValues& values, const Workload& workload);
// Needs its precisions and lengths too.
void read_execution(WorkloadValues& values, Workload& workload);

// model.tensor_parallel, which needs the hardware.
void settle_cores(const Hardware& hardware, const WorkloadValues& values, Workload& workload);

}  // namespace vp_npu
