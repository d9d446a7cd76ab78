// report.html: one file with its own style, scripts and data.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <ostream>

namespace vp_npu {

constexpr const char* kReportFile = "report.html";

enum class Page : std::uint8_t { kRun, kSweep, kDiff };

// `data` is what that page's script in assets/ reads.
void write_page(Page page, const nlohmann::ordered_json& data, std::ostream& out);

}  // namespace vp_npu
