// What an earlier run left in the output folder would pass for this one's.
#pragma once

#include <string>
#include <vector>

#include "platform/cli/files/output_folder.hpp"

namespace vp_npu {

constexpr const char* kVcdFile = "trace.vcd";
constexpr const char* kGtkwaveFile = "trace.gtkw";
constexpr const char* kPerfettoFile = "trace.perfetto.json";
constexpr const char* kInterruptedFolder = "interrupted";

// Whether the folder has a result or a context, which new traces would not belong to.
bool holds_earlier_output(const OutputFolder& files);

// The tensors of its dump, by their paths within the output folder.
std::vector<std::string> earlier_dump(const OutputFolder& files);

// Both spare somebody else's files of the same names.
void retire_traces(OutputFolder& files, const std::string& subfolder);
// The result becomes the previous one, and its report and all traces go.
void retire_result(OutputFolder& files);

}  // namespace vp_npu
