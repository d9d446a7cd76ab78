// The parts of `read_workload`. Each fills in its defaults and checks its keys against each other.
#pragma once

#include "compiler/workload/workload.hpp"
#include "compiler/workload/workload_values.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

ModelShape read_model(WorkloadValues& values);
// A part of that.
Windows read_windows(WorkloadValues& values);
Precisions read_precisions(WorkloadValues& values);
SamplingRule read_sampling(WorkloadValues& values, std::int64_t vocab_size);

// Needs the workload's model.
void read_lengths(WorkloadValues& values, Workload& workload);
// The part of that which settles the chunk and the context of the smart_mask layout.
void read_smart_mask(WorkloadValues& values, const Workload& workload);
// Needs its precisions and lengths too.
void read_execution(WorkloadValues& values, Workload& workload);
// Instead of these and the rest, for a graph without tokens.
void read_one_pass(WorkloadValues& values, Workload& workload);
// Beams and the vocabulary's subset. Needs all of the above.
void read_search(WorkloadValues& values, Workload& workload);
// model.placement and model.pipeline_stages. Likewise.
void read_placement(WorkloadValues& values, Workload& workload);

// A part of `read_model`, and what needs the lengths too.
Experts read_experts(WorkloadValues& values, const ModelShape& model);
void read_routing(WorkloadValues& values, Workload& workload);
// Needs the model, and whether it listens.
Lora read_lora(WorkloadValues& values, const Workload& workload);

// Throws InputError.
[[noreturn]] void refuse_pair(const WorkloadValues& values, const std::string& key,
                              const std::string& other);

// Before the values are complete: a speech model brings its own prompt.
void assume_speech_prompt(WorkloadValues& values);
// None for a text model. Needs the workload's model and lengths.
std::optional<Speech> read_speech(WorkloadValues& values, const Workload& workload);

// model.tensor_parallel and model.pipeline_stages, against the hardware.
void settle_cores(const Hardware& hardware, const WorkloadValues& values, Workload& workload);

}  // namespace vp_npu
