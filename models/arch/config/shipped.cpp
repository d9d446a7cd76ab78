#include "models/arch/config/shipped.hpp"

#include <algorithm>

#include "models/arch/config/builtin_files.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names = builtin_names(folder);
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder)) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string description_in(const fs::path& file) {
  for (const Setting& setting : read_settings(file, Layer::kDefault)) {
    if (setting.key != "description" || setting.is_null()) continue;
    const std::string text = checked_text(setting);
    return text.substr(0, text.find('\n'));
  }
  return {};
}

std::vector<ShippedFile> files_in(const fs::path& folder) {
  std::vector<ShippedFile> files;
  for (const std::string& name : names_in(folder)) {
    files.push_back({name, description_in(folder / (name + ".json"))});
  }
  return files;
}

// Pipes count: a file may be /dev/stdin.
bool is_file(const fs::path& path) {
  std::error_code unreachable;
  return builtin_file(path) ||
         (fs::exists(path, unreachable) && !fs::is_directory(path, unreachable));
}

}  // namespace

ShippedFiles list_shipped(const fs::path& shipped) {
  return {files_in(shipped), files_in(presets_folder(shipped))};
}

fs::path presets_folder(const fs::path& shipped) {
  return shipped.empty() ? shipped : shipped / "hardware";
}

fs::path find_file(const std::string& name, const fs::path& base, const fs::path& folder,
                   const Origin& origin) {
  // A bare name is the shipped file first, so that a user's mobile.json can extend "mobile".
  const std::string json_name = name + ".json";
  const fs::path& shipped = folder.empty() ? base : folder;
  for (const fs::path& path :
       {base / name, shipped / name, shipped / json_name, base / json_name}) {
    if (is_file(path)) return path;
  }
  std::error_code unreachable;
  const bool is_folder = fs::is_directory(base / name, unreachable);
  const std::vector<std::string> names = names_in(folder);
  const std::string word = fs::path(name).stem().string();
  throw InputError(origin, is_folder ? "this is a folder, not a file" : "no such file",
                   "check the path" + (names.empty() ? "" : ", or " + suggest_choice(word, names)));
}

}  // namespace vp_npu
