// What --model and --score do to a workload.
#pragma once

#include "compiler/workload/configuration.hpp"
#include "compiler/workload/workload_values.hpp"

namespace vp_npu {

bool holds_graph(const Settings& workload);

// Whether the key says what a model is, rather than how it runs. An unknown key does not.
bool describes_model(const std::string& key);

// The workload with the request's model in place of its own. Its precisions stay.
Settings with_model(const Settings& workload, const ConfigurationRequest& request,
                    Notices& notices);

// Once all settings are in: the defaults of a model, above all of one without a workload.
void assume_for_model(const ConfigurationRequest& request, WorkloadValues& values);

// Cuts the prompt, which is the window of --score, to the text and to the model's context.
void fit_scored_window(std::int64_t text_tokens, WorkloadValues& values);

}  // namespace vp_npu
