#pragma once

#include "compiler/workload/workload.hpp"
#include "compiler/workload/workload_values.hpp"

namespace vp_npu {

// Checks completed values against each other, and adds to them the defaults that follow from
// other keys. Leaves the workload's origins to the caller.
Workload read_workload(WorkloadValues& values, bool has_checkpoint);

}  // namespace vp_npu
