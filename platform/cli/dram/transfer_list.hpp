// The CSV file of `vp_npu dram`.
#pragma once

#include <filesystem>
#include <functional>

#include "models/arch/region.hpp"

namespace vp_npu {

// Visits each transfer in order; there is at least one, and each lies within `capacity_bytes`.
// Throws InputError, which names the line.
void read_transfer_list(const std::filesystem::path& path, std::int64_t capacity_bytes,
                        const std::function<void(Direction, const Region&)>& visit);

}  // namespace vp_npu
