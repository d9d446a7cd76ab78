#include "models/plugin/loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "models/plugin/entry_point.hpp"

namespace vp_npu {
namespace {

constexpr const char* kRebuild = "rebuild it against the vp_npu that this program was built with";

// It is never closed: modules and cost formulas point into it for as long as they live.
void* open_library(const std::filesystem::path& library, const Origin& origin) {
  void* handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle != nullptr) return handle;
  throw InputError(origin, fmt::format("it cannot be loaded ({})", dlerror()),
                   "give a shared library for this machine that links vp_npu::models");
}

const Plugin& checked_entry(void* handle, const Origin& origin) {
  const auto entry = reinterpret_cast<decltype(&vp_npu_plugin)>(dlsym(handle, "vp_npu_plugin"));
  const Plugin* plugin = entry != nullptr ? entry() : nullptr;
  if (plugin == nullptr) {
    throw InputError(origin, "this library has no plug-in entry point",
                     "define extern \"C\" vp_npu_plugin() in it, as <vp_npu/plugin.hpp> declares");
  }
  if (plugin->interface_version != kPluginInterfaceVersion) {
    throw InputError(origin,
                     fmt::format("it has plug-in interface version {}, and this program version {}",
                                 plugin->interface_version, kPluginInterfaceVersion),
                     kRebuild);
  }
  if (plugin->layout != kPluginLayout) {
    throw InputError(origin, "it was built with other headers or another C++ library",
                     fmt::format("{}, and with the same SystemC and C++ library", kRebuild));
  }
  if (plugin->systemc_version() != sc_core::sc_version()) {
    throw InputError(origin, "it brings a second SystemC kernel",
                     "link it and this program to one shared SystemC library, or add its models "
                     "to a Registry in C++");
  }
  return *plugin;
}

}  // namespace

Registry load_plugin(const std::filesystem::path& library, const Origin& origin) {
  const Plugin& plugin = checked_entry(open_library(library, origin), origin);
  Registry registry;
  try {
    for (Implementation& model : plugin.models()) registry.add(std::move(model));
  } catch (const std::exception& error) {
    throw InputError(origin, error.what(), "then rebuild the plug-in");
  }
  if (registry.catalogue().empty())
    throw InputError(origin, "the plug-in has no models", "add one, or leave the plug-in out");
  return registry;
}

Catalogue plugin_catalogue(const std::filesystem::path& library, const Origin& origin) {
  return load_plugin(library, origin).catalogue();
}

}  // namespace vp_npu
