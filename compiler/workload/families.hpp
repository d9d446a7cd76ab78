#pragma once

#include "compiler/workload/workload_values.hpp"

namespace vp_npu {

// Gives each option that the workload leaves out the value of its model.architecture.
void assume_family_options(WorkloadValues& values);

}  // namespace vp_npu
