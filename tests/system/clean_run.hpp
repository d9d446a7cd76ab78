#pragma once

#include "tests/support/catch.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {

// Ends the test at a refusal, a fault or a hazard.
inline TrialResult run_cleanly(const Trial& trial) {
  TrialResult result = run_trial(trial);
  CAPTURE(trial.settings, trial.prompt_tokens, result.error, result.hazards);
  REQUIRE(result.error.empty());
  REQUIRE(result.hazards.empty());
  return result;
}

}  // namespace vp_npu::test
