// The workloads and hardware presets that come with the program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {

struct ShippedFile {
  std::string name;         // without ".json"
  std::string description;  // one line; empty if the file has none
};

struct ShippedFiles {
  std::vector<ShippedFile> workloads;
  std::vector<ShippedFile> presets;
};

// What the workloads folder `shipped` holds, sorted by name.
ShippedFiles list_shipped(const std::filesystem::path& shipped);

// Empty if `shipped` is.
std::filesystem::path presets_folder(const std::filesystem::path& shipped);

// The file that `name` means: a path from `base`, or else a file in `folder`, with or without
// ".json". If there is none, the InputError blames `origin`.
std::filesystem::path find_file(const std::string& name, const std::filesystem::path& base,
                                const std::filesystem::path& folder, const Origin& origin);

}  // namespace vp_npu
