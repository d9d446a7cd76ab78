// A copy of the shipped workloads and presets inside the library, which cannot know where it is
// installed. They pass for the files of a folder that no disk has.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vp_npu {

constexpr const char* kBuiltinFolder = "<built in>";

std::optional<std::string_view> builtin_file(const std::filesystem::path& path);

// Without ".json".
std::vector<std::string> builtin_names(const std::filesystem::path& folder);

}  // namespace vp_npu
