// Generators of workloads and hardware, for properties.
#pragma once

#include <fmt/core.h>
#include <string>
#include <vector>

#include "tests/support/property.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {

using SettingList = std::vector<std::string>;

template <class Value>
std::string setting(const char* key, const Value& value) {
  return fmt::format("{}={}", key, value);
}

inline SettingList with(SettingList settings, const SettingList& more) {
  settings.insert(settings.end(), more.begin(), more.end());
  return settings;
}

SettingList any_options();
SettingList any_integer_formats();
SettingList any_sampling();

// Any shape, weights and hardware, and then `more`.
Trial any_trial(const std::vector<SettingList>& more = {});

// What rounding to the trial's formats may do to a logit, over the largest.
double tolerance_of(const Trial& trial);

}  // namespace vp_npu::test
