// No key is accepted and then ignored. A new key fails here until it has a trial in key_trials.cpp.
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "compiler/workload/workload_keys.hpp"
#include "models/npu/builtin_models.hpp"
#include "tests/support/catch.hpp"
#include "tests/system/key_trials.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

class KeyBench {
 public:
  explicit KeyBench(std::string prefix) : prefix_(std::move(prefix)) {}

  // Returns the hardware on which the key was seen to matter; null if it is only checked.
  Json run(const KeyTrial& trial) {
    CAPTURE(trial.change, trial.context);
    const std::string before = arguments_of(trial);
    const std::string after = before + option(trial.change);
    if (!trial.message.empty()) {
      CHECK(contains(here_.shell("vp_npu " + after).err, trial.message));
      return nullptr;
    }
    if (unchanged_.count(before) == 0) unchanged_[before] = figures_of(result_of(here_, before));
    const Json result = result_of(here_, after);
    const bool moves_a_figure = figures_of(result) != unchanged_[before];
    CHECK(moves_a_figure);
    return result["hardware"];
  }

 private:
  std::string option(const std::string& setting) const {
    return " --set '" + prefix_ + setting + "'";
  }

  std::string arguments_of(const KeyTrial& trial) const {
    std::string arguments = "--trace none --workload " + trial.workload;
    // The logits show the keys that change values alone.
    if (trial.workload == "tiny" && !contains(trial.context, "weights_seed=null"))
      arguments += " --top-k 1";
    std::istringstream settings(trial.context);
    for (std::string setting; settings >> setting;) arguments += option(setting);
    return arguments;
  }

  // Without what only repeats the input.
  static Json figures_of(Json result) {
    for (const char* echo : {"workload", "hardware", "notices", "peak_dram_gbps", "host"})
      result.erase(echo);
    for (Json& verdict : result["constraints"]) verdict.erase("limit");
    return result;
  }

  std::string prefix_;
  Workspace here_;
  std::map<std::string, Json> unchanged_;  // by arguments
};

std::string key_of(const KeyTrial& trial) {
  return trial.change.substr(0, trial.change.find('='));
}

void check_tried(const std::set<std::string>& tried, const std::string& key) {
  CAPTURE(key);
  CHECK(tried.count(key) == 1);
}

TEST_CASE("every workload key moves a figure, or is checked") {
  KeyBench bench("");
  std::set<std::string> tried{"name", "description", "model.name",
                              "model.approximation"};  // these are labels
  for (const KeyTrial& trial : workload_trials()) {
    bench.run(trial);
    tried.insert(key_of(trial));
  }
  for (const WorkloadKey& key : workload_keys()) check_tried(tried, key.parameter.name);
}

TEST_CASE("every hardware key moves a figure, or is checked") {
  KeyBench bench("hardware.");
  // Both ways to end a response take no time. Only the memory can tell them apart.
  std::set<std::string> tried{"at.end_response"};
  tried.insert({"host.poll_us", "host.load_gbps"});  // only a Device uses them: see its tests
  for (const KeyTrial& trial : hardware_trials()) {
    const Json hardware = bench.run(trial);
    const std::string key = key_of(trial);
    tried.insert(key);
    // Two models may each have a parameter of one name.
    const Json::json_pointer model("/" + key.substr(0, key.find('.')) + "/model");
    if (hardware.contains(model)) tried.insert(key + " of " + hardware[model].get<std::string>());
  }
  for (const Parameter& parameter : platform_parameters()) check_tried(tried, parameter.name);
  for (const ModelInfo& model : builtin_models().catalogue()) {
    const std::string role = std::string(name_of(model.role)) + ".";
    check_tried(tried, role + "model");
    for (const Parameter& parameter : role_parameters(model.role))
      check_tried(tried, role + parameter.name);
    for (const Parameter& parameter : model.parameters)
      check_tried(tried, role + parameter.name + " of " + model.name);
  }
}

}  // namespace
}  // namespace vp_npu::test
