// result.json. docs/results.md defines its keys.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "compiler/context.hpp"
#include "compiler/workload/configuration.hpp"
#include "platform/soc/inference.hpp"

namespace vp_npu {

using Result = nlohmann::ordered_json;

// What is known before simulating: its phases have their tokens and estimates alone.
Result describe_compiled(const Configuration& configuration, const Context& context);

void add_outcome(const InferenceOutcome& outcome, const Configuration& configuration,
                 const Context& context, Result& result);

// What the process has used since it started.
void add_host_usage(Result& result);

bool misses_a_constraint(const Result& result);

std::string result_text(const Result& result);

}  // namespace vp_npu
