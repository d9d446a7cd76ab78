#include "models/arch/config/layered_settings.hpp"

#include <fmt/core.h>

namespace vp_npu {
namespace {

// Notices are part of the result, which is the same for every spelling of a value.
std::string as_meant(const Setting& setting) {
  Origin origin = setting.origin;
  const bool is_own_key = origin.key == setting.key || origin.key == "hardware." + setting.key;
  if (setting.value && is_own_key) {
    const double* real = std::get_if<double>(&*setting.value);
    origin.value = real != nullptr ? fmt::format("{}", *real) : json_text(*setting.value);
  }
  return describe(origin);
}

}  // namespace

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
    notices_.push_back(as_meant(winner) + " overrides " + as_meant(*earlier));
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
