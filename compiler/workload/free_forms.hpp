#pragma once

#include <nlohmann/json_fwd.hpp>

#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/settings.hpp"

namespace vp_npu {

// The setting as the key's forms spell it: "2" and 2.0 are 2, in a list too. What has none of the
// forms stays as it is, for the key's reader to refuse in its own words.
Setting respelt(Setting setting, const WorkloadKey& key);

// Its value or its list. For anything else, JSON that is of no type.
nlohmann::json json_of(const Setting& setting);

}  // namespace vp_npu
