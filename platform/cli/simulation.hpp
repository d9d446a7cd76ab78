// A job's simulation, with the listeners that the command line asks for.
#pragma once

#include <optional>
#include <string>

#include "platform/cli/job.hpp"
#include "platform/cli/output_folder.hpp"
#include "platform/cli/result.hpp"

namespace vp_npu {

constexpr const char* kVcdFile = "trace.vcd";
constexpr const char* kPerfettoFile = "trace.perfetto.json";

// Stages the traces and dumps, and adds what happened to `result`. Returns the device's fault, if
// any.
std::optional<std::string> simulate(const Job& job, Inference inference, const Registry& registry,
                                    const Options& options, OutputFolder& files, Result& result);

}  // namespace vp_npu
