#include "models/arch/config/plugin_list.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/json_node.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

// One library has one path, however it was spelt.
fs::path find_library(const std::string& written, const Origin& origin) {
  // "--set" has no folder, which leaves the current one.
  const fs::path path = fs::absolute(fs::path(origin.source).parent_path() / written);
  std::error_code unreachable;
  if (fs::is_regular_file(path, unreachable)) return fs::canonical(path);
  throw InputError(origin, "there is no file " + path.lexically_normal().string(),
                   "build the plug-in, or correct the path, which starts at the hardware file's "
                   "folder, or for --set at the current one");
}

void add_model(const ModelInfo& model, const Origin& origin, Catalogue& catalogue) {
  for (const ModelInfo& other : catalogue) {
    if (other.role != model.role || other.name != model.name) continue;
    throw InputError(
        origin,
        fmt::format("its {} model {} has the name of one {}", name_of(model.role), model.name,
                    other.plugin.empty() ? "in this program" : "in " + other.plugin),
        "rename the model, or leave the plug-in out");
  }
  catalogue.push_back(model);
}

}  // namespace

std::vector<std::string> plugin_paths(const Setting& setting) {
  if (setting.is_null()) return {};
  if (!setting.list.empty()) {
    const auto items = nlohmann::json::parse(setting.list);
    const auto is_text = [](const nlohmann::json& item) { return item.is_string(); };
    if (std::all_of(items.begin(), items.end(), is_text))
      return items.get<std::vector<std::string>>();
  }
  if (setting.value && std::holds_alternative<std::string>(*setting.value))
    return {std::get<std::string>(*setting.value)};
  throw InputError(setting.origin, "this is not a list of paths", R"(write it like ["libmy.so"])");
}

void add_plugins(const Settings& settings, const PluginLoader& load, Catalogue& catalogue) {
  for (const Setting& setting : settings) {
    if (setting.key != kPluginsKey) continue;
    for (const std::string& written : plugin_paths(setting)) {
      const Origin origin{setting.origin.source, setting.origin.key, quoted_value(written)};
      const std::string library = find_library(written, origin).string();
      const std::vector<std::string> loaded = plugins_of(catalogue);
      if (std::count(loaded.begin(), loaded.end(), library) != 0) continue;
      if (!load) {
        throw InputError(origin, "this program loads no plug-ins",
                         "remove the key, or give the request a plug-in loader");
      }
      for (ModelInfo& model : load(library, origin)) {
        model.plugin = library;
        add_model(model, origin, catalogue);
      }
    }
  }
}

std::vector<std::string> plugins_of(const Catalogue& catalogue) {
  std::vector<std::string> libraries;
  for (const ModelInfo& model : catalogue) {
    if (!model.plugin.empty() && (libraries.empty() || libraries.back() != model.plugin))
      libraries.push_back(model.plugin);
  }
  return libraries;
}

}  // namespace vp_npu
