// A job's simulation, with the listeners that the command line asks for.
#pragma once

#include <optional>
#include <string>

#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/job/job.hpp"
#include "platform/cli/result.hpp"

namespace vp_npu {

class HazardMonitor;
class RunReport;

// Stages the traces and dumps, and adds what happened to `result`. Returns the device's fault, if
// any.
std::optional<std::string> simulate(const Job& job, Inference inference, const Registry& registry,
                                    const Options& options, OutputFolder& files, RunReport& report,
                                    Result& result);

// Adds the findings of --check to the result, and logs them.
void report_hazards(const HazardMonitor& npu, const HazardMonitor& gpu, const Options& options,
                    Result& result);

}  // namespace vp_npu
