// The tests that a new model of a role should pass. Link vp_npu::contract.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vp_npu {

class HardwareDescription;

enum class ClauseVerdict : std::uint8_t { kKept, kBroken, kSkipped };

struct ClauseResult {
  std::string clause;
  ClauseVerdict verdict;
  std::string detail;  // unless it was kept
};

// Tests the model that `hardware` chose for a role, such as "mac", among the built-in models. Each
// simulation is a child process, so call this before the program builds any SystemC module.
std::vector<ClauseResult> check_contract(const std::string& role,
                                         const HardwareDescription& hardware);

}  // namespace vp_npu
