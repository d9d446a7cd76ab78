#include "compiler/workload/gemm_reader.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/json_node.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr const char* kExample = R"({"m": 128, "k": 2048, "n": 2048})";

// The entry with every key, checked. `place` is where it stands in the list.
nlohmann::ordered_json resolve_entry(const nlohmann::ordered_json& entry, const Origin& place) {
  if (!entry.is_object())
    throw InputError(place, "this is not a GEMM", fmt::format("write it like {}", kExample));
  std::vector<std::string> known;
  for (const Parameter& key : gemm_entry_keys()) known.push_back(key.name);
  Parameters given;
  for (Setting setting : parse_settings(entry.dump(), place.source, Layer::kWorkload)) {
    setting.origin.key.insert(0, place.key + ".");
    const std::size_t row = std::find(known.begin(), known.end(), setting.key) - known.begin();
    if (row == known.size()) {
      refuse_unknown_key(setting, known);
    } else if (!setting.is_null()) {
      given.values[setting.key] = checked_value(setting, gemm_entry_keys()[row]);
    }
  }
  nlohmann::ordered_json resolved;
  for (const Parameter& key : gemm_entry_keys()) {
    const auto [value, is_missing] = given.values.emplace(key.name, key.default_value);
    if (is_missing && key.choices.empty()) {
      throw InputError({place.source, place.key + "." + key.name},
                       "a required key is missing or null",
                       fmt::format("write the entry like {}", kExample));
    }
    resolved[key.name] = nlohmann::ordered_json::parse(json_text(value->second));
  }
  return resolved;
}

Gemm gemm_of(const nlohmann::ordered_json& entry) {
  const auto type = [&](const char* key) {
    return data_type_named(entry[key].get<std::string>()).value_or(DataType::kNone);
  };
  return {entry["m"],
          entry["k"],
          entry["n"],
          usual_format(type("weight_precision")),
          type("activation_precision"),
          type("output_precision")};
}

}  // namespace

const std::vector<Parameter>& gemm_entry_keys() {
  static const std::vector<Parameter> keys{
      Parameter::integer("m", 0, 1, kMaxDimension, "rows of the input"),
      Parameter::integer("k", 0, 1, kMaxDimension, "columns of the input, and rows of the weights"),
      Parameter::integer("n", 0, 1, kMaxDimension, "columns of the weights"),
      Parameter::choice("weight_precision", {"int8", "int4", "fp16", "bf16", "fp32"},
                        "int8 has a scale per channel, and int4 one per 128 weights"),
      Parameter::choice("activation_precision", {"int8", "int16", "fp16", "bf16", "fp32"},
                        "the input's type"),
      Parameter::choice("output_precision", {"int8", "int16", "int32", "fp16", "bf16", "fp32"},
                        "the output's type")};
  return keys;
}

std::vector<Gemm> read_gemms(WorkloadValues& values) {
  const Setting given = values.setting(kGemmKey);
  nlohmann::ordered_json list = given.list.empty() ? nlohmann::ordered_json::array()
                                                   : nlohmann::ordered_json::parse(given.list);
  if (list.empty()) refuse_gemm_list(given.origin);
  if (list.size() > kMostGemms) {
    throw InputError(given.origin, "the list is " + over_limit(kMostGemms, "entries"),
                     "split the workload");
  }
  std::vector<Gemm> gemms;
  double macs = 0;
  for (nlohmann::ordered_json& entry : list) {
    const Origin place{given.origin.source, fmt::format("{}[{}]", kGemmKey, gemms.size()),
                       quoted_value(entry)};
    entry = resolve_entry(entry, place);
    const Gemm& gemm = gemms.emplace_back(gemm_of(entry));
    macs += static_cast<double>(gemm.m * gemm.k * gemm.n);
    if (macs > kMaxMacs) {
      throw InputError(
          place, fmt::format("the run's {:.1e} MACs are over the limit of {:.1e}", macs, kMaxMacs),
          "use smaller matrices");
    }
  }
  values.settle_list(kGemmKey, list.dump());
  return gemms;
}

void refuse_gemm_list(const Origin& origin) {
  throw InputError(origin, "this is not a list of GEMMs",
                   fmt::format("write it like [{}]", kExample));
}

void refuse_values_of_gemm(const std::string& option) {
  throw InputError({option},
                   "a gemm workload is timing only: it takes no input and computes no values",
                   "leave it out, or use a workload with a model");
}

}  // namespace vp_npu
