// A context and its workload in the C driver's terms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/context.hpp"
#include "firmware/generate.h"

namespace vp_npu {

vp_npu_sampling driver_sampling(const SamplingRule& rule);

// A phase of the context at `base`. Its address is 0 if there is none of that name.
vp_npu_program driver_program(const Context& context, const std::string& phase, std::uint64_t base);

// Throws InputError if the workload needs more of the host than the C driver does.
void check_driver_runs_alone(const Workload& workload);

// The context at `base`, as the driver sees it.
vp_npu_model driver_model(const Context& context, const Workload& workload, std::uint64_t base,
                          const std::vector<std::uint32_t>& stop_tokens);

// The driver's request for the workload, with the context at `base`. It refers to `stop_tokens`.
vp_npu_request driver_request(const Context& context, const Workload& workload, std::uint64_t base,
                              const std::vector<std::uint32_t>& stop_tokens,
                              std::int64_t sequence = 0);

}  // namespace vp_npu
