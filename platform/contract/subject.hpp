// The model under test, and the hardware that is built around it.
#pragma once

#include <fmt/core.h>
#include <stdexcept>
#include <string>

#include "models/common/registry.hpp"

namespace vp_npu::contract {

// Not 1 GHz, at which a model could mistake cycles for nanoseconds.
constexpr double kClockMhz = 500;
constexpr double kCyclePs = 1e6 / kClockMhz;

struct Subject {
  Role role;
  Hardware hardware;  // every other role has its default
  const Registry& registry;

  Hardware with_data(bool moves_data) const;

  // The other roles take next to no time, so that a command's time is the subject's.
  Hardware among_ideal_partners() const;
};

Subject subject_of(Role role, const Hardware& hardware, const Registry& registry);

template <class... Arguments>
void require(bool holds, fmt::format_string<const Arguments&...> breach,
             const Arguments&... arguments) {
  if (!holds) throw std::runtime_error(fmt::format(breach, arguments...));
}

}  // namespace vp_npu::contract
