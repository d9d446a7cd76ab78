// Runs one step of a scenario, and says what came of it.
#pragma once

#include <string>

#include "platform/cli/scenario/scenario.hpp"
#include "traces/result/run_result.hpp"

namespace vp_npu {

// Adds to `report` what only this action has. Throws what the device throws.
void perform(const ScenarioStep& step, Device& device, Result& report);

// The registers that tell the device's state.
Result state_of(const Device& device);

// For people. `number` counts from 1.
std::string step_text(std::size_t number, const Result& report);

}  // namespace vp_npu
