// For each workload and hardware key, a run that shows what it does.
#pragma once

#include <string>
#include <vector>

namespace vp_npu::test {

struct KeyTrial {
  std::string change;   // KEY=VALUE
  std::string context;  // settings, with spaces between, under which the key matters
  std::string message;  // if it moves no figure: what the program says of it
  std::string workload = "tiny";
};

const std::vector<KeyTrial>& workload_trials();
// Their changes and contexts leave out "hardware.".
const std::vector<KeyTrial>& hardware_trials();

}  // namespace vp_npu::test
