#include "compiler/workload/free_forms.hpp"

#include <nlohmann/json.hpp>

#include "models/arch/config/json_node.hpp"
#include "models/arch/config/spelling.hpp"

namespace vp_npu {

Setting respelt(Setting setting, const WorkloadKey& key) {
  for (const Parameter& form : key.forms) {
    if (!setting.value) break;
    if (const auto meant = value_meant(*setting.value, form)) setting.value = meant;
  }
  if (!key.item || setting.list.empty()) return setting;
  auto list = nlohmann::ordered_json::parse(setting.list);
  for (nlohmann::ordered_json& item : list) {
    const std::optional<ParameterValue> written = scalar_of(item);
    if (const auto meant = written ? value_meant(*written, *key.item) : std::nullopt)
      std::visit([&](const auto& held) { item = held; }, *meant);
  }
  setting.list = list.dump();
  return setting;
}

nlohmann::json json_of(const Setting& setting) {
  return nlohmann::json::parse(setting.value ? json_text(*setting.value) : setting.list, nullptr,
                               /*allow_exceptions=*/false);
}

}  // namespace vp_npu
