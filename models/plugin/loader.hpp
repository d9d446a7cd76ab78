// Loads plug-in libraries, which runs their code. Failures are InputErrors that blame `origin`.
#pragma once

#include <filesystem>

#include "models/common/registry.hpp"

namespace vp_npu {

// The library's models alone. It stays loaded, and loading it again costs little.
Registry load_plugin(const std::filesystem::path& library, const Origin& origin);

// A PluginLoader.
Catalogue plugin_catalogue(const std::filesystem::path& library, const Origin& origin);

}  // namespace vp_npu
