// A hardware file and those that it extends. Failures are InputErrors.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/arch/config/settings.hpp"

namespace vp_npu {

struct HardwareFile {
  std::filesystem::path path;
  Settings settings;
};

// These describe the file, not the hardware.
const std::vector<Parameter>& hardware_file_keys();

// The file or preset `name` comes last. `presets` is the folder in which names are looked up.
std::vector<HardwareFile> read_hardware_files(const std::string& name,
                                              const std::filesystem::path& presets, Layer layer);

}  // namespace vp_npu
