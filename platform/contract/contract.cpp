#include "platform/contract/contract.hpp"

#include <array>

#include "include/vp_npu/hardware.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/contract/clauses.hpp"

namespace vp_npu {
namespace {

struct Clause {
  const char* name;
  void (*check)(const contract::Subject&);
};

constexpr std::array<Clause, 8> kClauses{{{"protocol", contract::check_protocol},
                                          {"faults", contract::check_faults},
                                          {"values", contract::check_values},
                                          {"time without data", contract::check_time_without_data},
                                          {"determinism", contract::check_determinism},
                                          {"monotonic time", contract::check_monotonic_time},
                                          {"cost formulas", contract::check_cost_formulas},
                                          {"inference", contract::check_inference}}};

ClauseResult result_of(const Clause& clause, const contract::Subject& subject) {
  try {
    if (clause.check == contract::check_cost_formulas &&
        !subject.registry.chosen(subject.role, subject.hardware).describe_costs) {
      return {clause.name, ClauseVerdict::kSkipped, "the model has none"};
    }
    clause.check(subject);
    return {clause.name, ClauseVerdict::kKept};
  } catch (const std::exception& breach) {
    return {clause.name, ClauseVerdict::kBroken, breach.what()};
  }
}

}  // namespace

Role role_named(const std::string& name, const Origin& origin) {
  std::vector<std::string> names;
  for (const Role role : kRoles) {
    if (name_of(role) == name) return role;
    names.emplace_back(name_of(role));
  }
  throw InputError(origin, "no such role", suggest_choice(name, names));
}

std::vector<ClauseResult> check_contract(const std::string& role,
                                         const HardwareDescription& hardware) {
  const DescribedHardware& described = hardware.detail();
  return check_contract(role_named(role, {"", "role", printable(role)}), described.hardware,
                        *described.registry);
}

std::vector<ClauseResult> check_contract(Role role, const Hardware& hardware,
                                         const Registry& registry) {
  const contract::Subject subject = contract::subject_of(role, hardware, registry);
  std::vector<ClauseResult> results;
  results.reserve(kClauses.size());
  for (const Clause& clause : kClauses) results.push_back(result_of(clause, subject));
  return results;
}

}  // namespace vp_npu
