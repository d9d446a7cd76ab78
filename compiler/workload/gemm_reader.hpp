// The `gemm` list, which a workload may hold instead of a model.
#pragma once

#include <string>
#include <vector>

#include "compiler/workload/workload.hpp"
#include "compiler/workload/workload_values.hpp"

namespace vp_npu {

// Those without choices are required.
const std::vector<Parameter>& gemm_entry_keys();

// Fills in each entry's defaults in `values` too.
std::vector<Gemm> read_gemms(WorkloadValues& values);

// For anything else in the list's place.
[[noreturn]] void refuse_gemm_list(const Origin& origin);

// For an `option` that gives input or asks for values.
[[noreturn]] void refuse_values_of_gemm(const std::string& option);

}  // namespace vp_npu
