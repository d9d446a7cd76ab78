// The versions of the JSON files that we write. docs/run/compatibility.md says when to raise one.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace vp_npu {

constexpr int kResultFormat = 1;  // of runs, scenarios, `dram`, `diff` and `compare`
constexpr int kContextFormat = 1;
constexpr int kMemoryMapFormat = 1;
constexpr int kTimelineFormat = 1;
constexpr int kSweepFormat = 1;  // the table and its points
constexpr int kDumpFormat = 1;

// Throws InputError unless the file's `format` is `known`.
void check_format(const nlohmann::ordered_json& file, int known, const std::string& source);

}  // namespace vp_npu
