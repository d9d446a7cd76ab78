// The `plugins` key of a hardware description. Failures are InputErrors.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "models/arch/config/settings.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

constexpr const char* kPluginsKey = "plugins";

// Gives the models of a library, or blames `origin`. It is passed in because it needs SystemC.
using PluginLoader =
    std::function<Catalogue(const std::filesystem::path& library, const Origin& origin)>;

// The paths as written.
std::vector<std::string> plugin_paths(const Setting& setting);

// Adds the models of each library that `settings` name, unless the catalogue has them already.
void add_plugins(const Settings& settings, const PluginLoader& load, Catalogue& catalogue);

// The libraries that gave the catalogue its models.
std::vector<std::string> plugins_of(const Catalogue& catalogue);

}  // namespace vp_npu
