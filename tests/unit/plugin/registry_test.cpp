#include "models/mac/mac_models.hpp"
#include "models/npu/builtin_models.hpp"
#include "tests/unit/input/requests.hpp"

namespace vp_npu::test {
namespace {

Implementation renamed(const std::string& name, const std::vector<Parameter>& parameters = {}) {
  return {{Role::kMac, name, "", parameters}, systolic_mac().make};
}

TEST_CASE("A registry refuses what no hardware file could choose or set", "[plugin]") {
  const auto refused = [](const Implementation& model, const std::string& part) {
    check_refusal([&] { builtin_models().add(model); }, part);
  };
  refused(renamed("systolic"), "the mac model systolic: that name is registered already");
  refused(renamed(""), "cannot name a model");
  refused(renamed("mine", {Parameter::flag("a.b", true, "")}), "a.b cannot name a parameter");
  refused(renamed("mine", {Parameter::flag("rows", true, "")}), "a parameter rows already");
  refused(renamed("mine", {Parameter::integer("depth", 0, 1, 4, "")}), "depth = 0: out of range");
}

TEST_CASE("The formulas that a model leaves out are its role's default's", "[plugin]") {
  Implementation model = renamed("mine");
  model.describe_costs = [](const Parameters&, CostModel& costs) {
    costs.matmul_cycles = [](const Matmul&) { return Cycles{7}; };
  };
  Registry registry = builtin_models();
  registry.add(model);
  const ConfigurationRequest request{"", "", {"hardware.mac.model=mine", "hardware.mac.rows=2"}};
  const CostModel costs = registry.cost_model(
      parse_configuration(small_workload(), "w.json", request, registry.catalogue()).hardware);
  CHECK(costs.matmul_cycles({}) == 7);
  CHECK(costs.peak_macs_per_cycle(DataType::kInt8) == 2 * 64);
}

TEST_CASE("A request without a loader refuses plug-ins", "[plugin]") {
  check_refusals({{{"hardware.plugins=" + test::source_path("README.md")}, "loads no plug-ins"}});
}

}  // namespace
}  // namespace vp_npu::test
