#include "models/arch/config/hardware_files.hpp"

#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/shipped.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {

namespace fs = std::filesystem;

const std::vector<Parameter>& hardware_file_keys() {
  static const std::vector<Parameter> keys{
      {"name", std::string(), "the name in results; the file's by default"},
      {"description", std::string(), "one line for `vp_npu list`"},
      {"extends", std::string(), "a preset, or a path from this file's folder, to apply first"}};
  return keys;
}

std::vector<HardwareFile> read_hardware_files(const std::string& name, const fs::path& presets,
                                              Layer layer) {
  // The default is the shipped preset, whatever the current folder holds.
  const fs::path base = layer == Layer::kDefault ? presets : fs::path();
  fs::path path = find_file(name, base, presets, {"--hardware", printable(name)});
  std::vector<HardwareFile> files;
  for (;;) {
    files.insert(files.begin(), {path, read_settings(path, layer)});
    const Setting* extends = find_setting(files.front().settings, "extends");
    if (extends == nullptr || extends->is_null()) return files;
    path = find_file(checked_text(*extends), path.parent_path(), presets, extends->origin);
    std::error_code not_comparable;
    for (const HardwareFile& child : files) {
      if (!fs::equivalent(child.path, path, not_comparable)) continue;
      throw InputError(extends->origin, "this makes " + child.path.string() + " extend itself",
                       "extend a preset or another file");
    }
  }
}

}  // namespace vp_npu
