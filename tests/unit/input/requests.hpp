// A small workload and short ways to load it.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "compiler/workload/configuration.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/input/small_catalogue.hpp"

namespace vp_npu::test {

using Words = std::vector<std::string>;

inline const std::string kShipped = source_path("workloads");

// The required keys, and then `more` members of the top object.
inline std::string small_workload(const std::string& more = "") {
  return R"({"model": {"num_layers": 2, "hidden_dim": 64, "num_heads": 4, "ffn_dim": 96},
             "prefill": {"max_seq_len": 32}, )" +
         more + "}";
}

inline Configuration configure(const Words& settings, const std::string& more = "",
                               const std::string& hardware = "") {
  return parse_configuration(small_workload(more), "w.json", {"", hardware, settings, {}, kShipped},
                             small_catalogue());
}

inline bool has_notice(const Configuration& configuration, const std::string& part) {
  return std::any_of(configuration.notices.begin(), configuration.notices.end(),
                     [&](const std::string& notice) { return contains(notice, part); });
}

template <class Action>
void check_refusal(Action&& action, const std::string& part) {
  const std::string message = message_of<InputError>(std::forward<Action>(action));
  INFO("expected \"" << part << "\" in \"" << message << "\"");
  CHECK(contains(message, part));
}

// Each case is some --set values and a part of the error that they cause.
inline void check_refusals(const std::vector<std::pair<Words, std::string>>& cases) {
  for (const auto& each : cases) check_refusal([&] { configure(each.first); }, each.second);
}

}  // namespace vp_npu::test
