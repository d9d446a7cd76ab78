// Seeded property tests: every run checks the same cases, unless RC_PARAMS asks for others.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <rapidcheck.h>
#include <sstream>
#include <vector>

#include "tests/support/catch.hpp"

namespace vp_npu::test {

// A value from `low` to `high` inclusive, over the whole range from the first case on.
inline std::int64_t pick(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

template <class T>
T pick_one(const std::vector<T>& choices) {
  return choices[pick(0, static_cast<std::int64_t>(choices.size()) - 1)];
}

// Each case takes several times as long under the sanitizers, so they get the first of them.
#ifdef VP_NPU_SANITIZE
constexpr int kThinning = 8;
#else
constexpr int kThinning = 1;
#endif

// Runs `property`, which uses `pick` and RC_ASSERT, on `cases` inputs.
template <class Property>
void check_property(int cases, Property&& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) {
    params.seed = 1;
    params.maxSuccess = (cases + kThinning - 1) / kThinning;
  }
  const auto result = rc::detail::checkTestable(std::forward<Property>(property),
                                                rc::detail::TestMetadata{}, params);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  INFO(report.str());
  REQUIRE(result.template is<rc::detail::SuccessResult>());
}

}  // namespace vp_npu::test
