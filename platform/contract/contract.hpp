// What the platform relies on in each role, as tests that a model's author can run.
#pragma once

#include "include/vp_npu/contract.hpp"
#include "models/common/registry.hpp"

namespace vp_npu {

// Throws InputError for a name that is no role's.
Role role_named(const std::string& name, const Origin& origin);

// `registry` must hold the built-in models.
std::vector<ClauseResult> check_contract(Role role, const Hardware& hardware,
                                         const Registry& registry);

}  // namespace vp_npu
