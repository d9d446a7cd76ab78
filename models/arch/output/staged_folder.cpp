#include "models/arch/output/staged_folder.hpp"

#include <algorithm>
#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "models/arch/config/wording.hpp"
#include "models/arch/output/file_moves.hpp"
#include "models/arch/output/output_error.hpp"
#include "models/arch/output/uninterrupted.hpp"

namespace vp_npu {

namespace fs = std::filesystem;

namespace {

// Returns the descriptor that holds the lock, or -1.
int lock_folder(const fs::path& folder, int how) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0 || flock(descriptor, how) == 0) return descriptor;
  close(descriptor);
  return -1;
}

// Makes runs that share a folder take turns, where the file system has locks.
class FolderTurn {
 public:
  explicit FolderTurn(const fs::path& folder) : descriptor_(lock_folder(folder, LOCK_EX)) {}
  FolderTurn(const FolderTurn&) = delete;
  FolderTurn& operator=(const FolderTurn&) = delete;
  ~FolderTurn() { close(descriptor_); }

 private:
  int descriptor_;
};

// A run that was killed outright left its files, and lost its lock on them.
void remove_abandoned_staging(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!starts_with(entry.path().filename(), kStagingPrefix)) continue;
    const int lock = lock_folder(entry.path(), LOCK_EX | LOCK_NB);
    if (lock < 0) continue;
    fs::remove_all(entry.path(), ignored);
    close(lock);
  }
}

}  // namespace

StagedFolder::StagedFolder(fs::path folder, StagingHooks hooks)
    : folder_(std::move(folder)), hooks_(std::move(hooks)) {
  if (folder_.empty()) folder_ = ".";
  try {
    create_folders(folder_);
    create_staging();
  } catch (const OutputError&) {
    remove_unused_folders();
    throw;
  }
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
  remove_unused_folders();
  close(staging_lock_);
}

fs::path StagedFolder::stage(const std::string& name) {
  std::error_code unreachable;
  if (fs::is_directory(folder_ / name, unreachable))
    throw OutputError(folder_ / name, make_error_code(std::errc::is_a_directory));
  names_.push_back(name);
  return staging_ / name;
}

fs::path StagedFolder::stage_folder(const std::string& name) {
  std::error_code error;
  if (fs::is_regular_file(folder_ / name, error))
    throw OutputError(folder_ / name, make_error_code(std::errc::not_a_directory));
  names_.push_back(name + "/");
  fs::create_directory(staging_ / name, error);
  if (error) throw OutputError(folder_ / name, error);
  return staging_ / name;
}

fs::path StagedFolder::write(const std::string& name, const FileFiller& fill) {
  fs::path file = stage(name);
  write_in_place(file, fill);
  return file;
}

void StagedFolder::retire(const std::string& name, const std::string& new_name) {
  retired_.emplace_back(name, new_name);
}

void StagedFolder::keep_only(const std::vector<std::string>& kept, const std::string& subfolder) {
  retired_.clear();
  const auto goes = [&](const std::string& name) {
    return std::count(kept.begin(), kept.end(), name) == 0;
  };
  names_.erase(std::remove_if(names_.begin(), names_.end(), goes), names_.end());
  if (subfolder.empty()) return;
  const std::vector<std::string> staying = std::exchange(names_, {});
  const fs::path inner = stage_folder(subfolder);
  FileMoves moves(staging_);
  for (const std::string& name : staying) moves.move(staging_ / name, inner / name);
  moves.keep();
}

void StagedFolder::commit() {
  const FolderTurn turn(folder_);
  const Uninterrupted uninterrupted;
  FileMoves moves(staging_);
  for (const auto& [name, new_name] : retired_) {
    std::error_code unreachable;
    if (!fs::is_regular_file(folder_ / name, unreachable)) continue;
    new_name.empty() ? moves.remove(folder_ / name)
                     : moves.move(folder_ / name, folder_ / new_name);
  }
  for (const std::string& name : names_) {
    if (name.back() != '/') {
      moves.move(staging_ / name, folder_ / name);
      continue;
    }
    create_folders(folder_ / name);
    const std::vector<fs::path> files(fs::directory_iterator(staging_ / name), {});
    for (const fs::path& file : files) moves.move(file, folder_ / name / file.filename());
  }
  moves.keep();
  for (const auto& retired : retired_) {
    const fs::path subfolder = fs::path(retired.first).parent_path();
    if (!subfolder.empty()) rmdir((folder_ / subfolder).c_str());  // if that has emptied it
  }
  if (hooks_.committed) hooks_.committed();
}

void StagedFolder::create_folders(const fs::path& folder) {
  const Uninterrupted uninterrupted;
  fs::path prefix;
  for (const fs::path& part : folder) {
    prefix /= part;
    std::error_code error;
    const bool is_new = fs::create_directory(prefix, error);
    if (error) throw OutputError(folder, error);
    if (!is_new) continue;
    created_.push_back(prefix);
    if (hooks_.created) hooks_.created(prefix, /*is_staging=*/false);
  }
}

void StagedFolder::create_staging() {
  const FolderTurn turn(folder_);
  remove_abandoned_staging(folder_);
  std::string name = folder_ / (std::string(kStagingPrefix) + "XXXXXX");
  const Uninterrupted uninterrupted;
  if (mkdtemp(name.data()) == nullptr) throw OutputError(folder_, last_system_error());
  staging_ = name;
  staging_lock_ = lock_folder(staging_, LOCK_EX);
  if (hooks_.created) hooks_.created(staging_, /*is_staging=*/true);
}

void StagedFolder::remove_unused_folders() const {
  for (auto folder = created_.rbegin(); folder != created_.rend(); ++folder) rmdir(folder->c_str());
}

}  // namespace vp_npu
