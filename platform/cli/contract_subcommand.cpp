#include <fmt/core.h>

#include "models/arch/config/wording.hpp"
#include "models/npu/builtin_models.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/cli/text_layout.hpp"
#include "platform/contract/contract.hpp"

namespace vp_npu {
namespace {

std::string result_line(const ClauseResult& result) {
  const bool is_broken = result.verdict == ClauseVerdict::kBroken;
  return paragraph_text(fmt::format("  {:<20}", result.clause),
                        result.verdict == ClauseVerdict::kKept
                            ? "kept"
                            : (is_broken ? "BROKEN: " : "skipped: ") + result.detail);
}

}  // namespace

ExitStatus check_contracts(const Options& options) {
  const Registry registry = builtin_models();
  ConfigurationRequest request = options.request;
  request.workload = (request.shipped / "tiny.json").string();  // only its hardware is used
  const Hardware hardware = load_configuration(request, registry.catalogue()).hardware;
  std::vector<Role> roles(kRoles.begin(), kRoles.end());
  if (!options.role.empty())
    roles = {role_named(options.role, {"--role", printable(options.role)})};

  ExitStatus status = ExitStatus::kDone;
  for (const Role role : roles) {
    print_output(fmt::format("{}.model = {}\n", name_of(role), hardware[role].model));
    for (const ClauseResult& result : check_contract(role, hardware, registry)) {
      print_output(inert(result_line(result)));
      if (result.verdict == ClauseVerdict::kBroken) status = ExitStatus::kFaulted;
    }
  }
  return status;
}

}  // namespace vp_npu
