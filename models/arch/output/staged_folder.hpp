// Files that appear together and whole, or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "models/arch/output/whole_file.hpp"

namespace vp_npu {

constexpr const char* kStagingPrefix = ".vp_npu-staging-";

// For a program that handles signals. No signal comes between an event and its hook.
struct StagingHooks {
  std::function<void(const std::filesystem::path& folder, bool is_staging)> created;
  std::function<void()> committed;
};

// Files are written into a hidden folder inside the folder, and `commit` moves them out. Without a
// commit, or if it fails, the folder ends as it began. Every failure is an OutputError.
class StagedFolder {
 public:
  explicit StagedFolder(std::filesystem::path folder, StagingHooks hooks = {});
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  const std::filesystem::path& path() const { return folder_; }
  const std::vector<std::string>& names() const { return names_; }

  // Where to write the file that will be called `name`.
  std::filesystem::path stage(const std::string& name);
  // Where a file that is staged already can be read.
  std::filesystem::path staged(const std::string& name) const { return staging_ / name; }
  // An empty folder. Its files will join those of the folder called `name`.
  std::filesystem::path stage_folder(const std::string& name);
  // Stages a file, fills it, and returns where it is until the commit.
  std::filesystem::path write(const std::string& name, const FileFiller& fill);

  // At the commit, a file left by an earlier run takes `new_name`, or with none is removed.
  void retire(const std::string& name, const std::string& new_name = "");

  // Forgets what was to be retired, and all staged files but these. They will go into `subfolder`,
  // unless that is empty.
  void keep_only(const std::vector<std::string>& kept, const std::string& subfolder);

  void commit();

 private:
  void create_folders(const std::filesystem::path& folder);
  void create_staging();
  void remove_unused_folders() const;

  std::filesystem::path folder_;
  StagingHooks hooks_;
  std::vector<std::filesystem::path> created_;
  std::filesystem::path staging_;
  int staging_lock_ = -1;
  std::vector<std::string> names_;  // a folder's ends in a slash
  std::vector<std::pair<std::string, std::string>> retired_;
};

}  // namespace vp_npu
