#include "compiler/workload/gemm_reader.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr std::size_t kMostEntries = 256;
constexpr const char* kExample = R"({"m": 128, "k": 2048, "n": 2048})";

// The dimensions are required.
const std::vector<Parameter>& entry_keys() {
  static const std::vector<Parameter> keys{
      Parameter::integer("m", 0, 1, kMaxDimension, ""),
      Parameter::integer("k", 0, 1, kMaxDimension, ""),
      Parameter::integer("n", 0, 1, kMaxDimension, ""),
      Parameter::choice("weight_precision", {"int8", "int4", "fp16", "bf16", "fp32"}, ""),
      Parameter::choice("activation_precision", {"int8", "int16", "fp16", "bf16", "fp32"}, ""),
      Parameter::choice("output_precision", {"int8", "int16", "int32", "fp16", "bf16", "fp32"},
                        "")};
  return keys;
}

// The entry with every key, checked. `place` is where it stands in the list.
nlohmann::ordered_json resolve_entry(const nlohmann::ordered_json& entry, const Origin& place) {
  if (!entry.is_object())
    throw InputError(place, "this is not a GEMM", fmt::format("write it like {}", kExample));
  std::vector<std::string> known;
  for (const Parameter& key : entry_keys()) known.push_back(key.name);
  Parameters given;
  for (Setting setting : parse_settings(entry.dump(), place.source, Layer::kWorkload)) {
    setting.origin.key.insert(0, place.key + ".");
    const std::size_t row = std::find(known.begin(), known.end(), setting.key) - known.begin();
    if (row == known.size()) {
      refuse_unknown_key(setting, known);
    } else if (!setting.is_null()) {
      given.values[setting.key] = checked_value(setting, entry_keys()[row]);
    }
  }
  nlohmann::ordered_json resolved;
  for (const Parameter& key : entry_keys()) {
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

std::vector<Gemm> read_gemms(WorkloadValues& values) {
  const Setting given = values.setting(kGemmKey);
  nlohmann::ordered_json list = given.list.empty() ? nlohmann::ordered_json::array()
                                                   : nlohmann::ordered_json::parse(given.list);
  if (list.empty()) refuse_gemm_list(given.origin);
  if (list.size() > kMostEntries) {
    throw InputError(given.origin, fmt::format("the list has {} entries", list.size()),
                     fmt::format("give at most {} in one workload", kMostEntries));
  }
  std::vector<Gemm> gemms;
  double macs = 0;
  for (nlohmann::ordered_json& entry : list) {
    const Origin place{given.origin.source, fmt::format("{}[{}]", kGemmKey, gemms.size()),
                       printable(entry.dump())};
    entry = resolve_entry(entry, place);
    const Gemm& gemm = gemms.emplace_back(gemm_of(entry));
    macs += static_cast<double>(gemm.m * gemm.k * gemm.n);
    if (macs > kMaxMacs) {
      throw InputError(place,
                       fmt::format("the run has more MACs ({:.1e}) than can be counted", macs),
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
