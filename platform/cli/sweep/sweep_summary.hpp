#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "platform/cli/files/output_folder.hpp"

namespace vp_npu {

// For people. `new_points` were not there from an earlier run.
std::string sweep_summary(const nlohmann::ordered_json& table, std::size_t new_points,
                          const OutputFolder& files);

}  // namespace vp_npu
