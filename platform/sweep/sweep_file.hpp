// A sweep as its file describes it. docs/hardware/sweeps.md has the format.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "models/arch/config/parameters.hpp"
#include "platform/sweep/area.hpp"
#include "platform/sweep/metrics.hpp"

namespace vp_npu {

// Keys, with their values as JSON text. `workload`, `hardware` and `model` name files.
using Choices = std::vector<std::pair<std::string, std::string>>;

struct Sweep {
  std::string name;
  std::string source;  // its file
  Choices base;
  std::string inline_workload;    // JSON text, if the base is a workload itself
  std::vector<std::string> keys;  // that the points choose
  std::vector<Choices> points;
  std::vector<Objective> objectives;  // empty for the usual ones
  AreaPrices area;
};

// The keys of an axis that is a range. It takes the first two, and one of the others.
const std::vector<Parameter>& range_keys();

// Throws InputError.
Sweep read_sweep(const std::filesystem::path& file);

bool names_a_file(const std::string& key);

}  // namespace vp_npu
