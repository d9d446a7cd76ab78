#include "models/arch/config/builtin_files.hpp"

#include <array>

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

struct File {
  std::string_view name, text;

  fs::path path() const { return fs::path(kBuiltinFolder) / name; }
};

constexpr std::array kFiles{
#include "builtin_files.inc"
};

}  // namespace

std::optional<std::string_view> builtin_file(const fs::path& path) {
  for (const File& file : kFiles) {
    if (file.path() == path) return file.text;
  }
  return std::nullopt;
}

std::vector<std::string> builtin_names(const fs::path& folder) {
  std::vector<std::string> names;
  for (const File& file : kFiles) {
    if (file.path().parent_path() == folder) names.push_back(file.path().stem().string());
  }
  return names;
}

}  // namespace vp_npu
