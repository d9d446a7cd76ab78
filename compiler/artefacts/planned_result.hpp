// The part of result.json that is known before simulating. docs/results/keys.md defines its keys.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "compiler/context.hpp"
#include "compiler/workload/configuration.hpp"

namespace vp_npu {

// Its phases have their tokens and estimates alone.
nlohmann::ordered_json describe_compiled(const Configuration& configuration,
                                         const Context& context);

}  // namespace vp_npu
