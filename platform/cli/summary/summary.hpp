#pragma once

#include <string>

#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/result.hpp"

namespace vp_npu {

// A result for people, whether simulated or only compiled. `files` are committed.
std::string summary_text(const Result& result, const OutputFolder& files);

}  // namespace vp_npu
