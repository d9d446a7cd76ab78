#include "models/arch/config/layered_settings.hpp"

namespace vp_npu {

void LayeredSettings::put(const Setting& setting) {
  const Setting* earlier = find(setting.key);
  if (earlier != nullptr && (earlier->value != setting.value || earlier->list != setting.list))
    supersede(setting.key, setting);
  if (!setting.is_null()) settings_.insert_or_assign(setting.key, setting);
}

void LayeredSettings::supersede(const std::string& key, const Setting& winner) {
  const Setting* earlier = find(key);
  if (earlier == nullptr) return;
  // A hardware file extends another in order to override it, so that is no news.
  const bool is_news = earlier->layer != winner.layer || winner.layer == Layer::kCommandLine;
  if (is_news && notes_overriding(earlier->origin)) {
    notices_.push_back(describe(winner.origin) + " overrides " + describe(earlier->origin));
  }
  erase(key);
}

const Setting* LayeredSettings::find(const std::string& key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? nullptr : &found->second;
}

std::string describe(const Origin& origin) {
  // The file's name alone keeps a result the same wherever the files are.
  const std::string source = std::filesystem::path(origin.source).filename().string();
  return origin.key + " = " + origin.value + " (" + source + ")";
}

}  // namespace vp_npu
