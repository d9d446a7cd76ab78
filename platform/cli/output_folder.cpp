#include "platform/cli/output_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <system_error>
#include <unistd.h>
#include <utility>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/cli/leftovers.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStagingPrefix = ".vp_npu-staging-";

std::string last_error() {
  return std::generic_category().message(errno);
}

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

void create_folders(const fs::path& folder, std::error_code& error) {
  fs::path prefix;
  for (const fs::path& part : folder) {
    prefix /= part;
    if (fs::create_directory(prefix, error)) add_leftover(prefix);
    if (error) return;
  }
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  create_folders(folder_, error);
  if (error) fail("", error == std::errc::file_exists ? "a file is in the way" : error.message());
  const FolderTurn turn(folder_);
  remove_abandoned_staging();
  std::string name = folder_ / (std::string(kStagingPrefix) + "XXXXXX");
  const Uninterrupted uninterrupted;
  if (mkdtemp(name.data()) == nullptr) fail("", last_error());
  staging_ = name;
  add_leftover_tree(staging_);
  staging_lock_ = lock_folder(staging_, LOCK_EX);
}

OutputFolder::~OutputFolder() {
  remove_leftovers();
  close(staging_lock_);
}

fs::path OutputFolder::stage(const std::string& name) {
  std::error_code unreachable;
  if (fs::is_directory(folder_ / name, unreachable)) fail(name, "a folder is in the way");
  names_.push_back(name);
  return staging_ / name;
}

fs::path OutputFolder::stage_folder(const std::string& name) {
  std::error_code error;
  if (fs::is_regular_file(folder_ / name, error)) fail(name, "a file is in the way");
  names_.push_back(name + "/");
  if (!fs::create_directory(staging_ / name, error)) fail(name, error.message());
  return staging_ / name;
}

fs::path OutputFolder::write(const std::string& name,
                             const std::function<void(std::ostream&)>& fill) {
  fs::path path = stage(name);
  std::ofstream file(path, std::ios::binary);
  if (file) fill(file);
  if (file) file.close();
  if (!file) fail(name, last_error());
  return path;
}

void OutputFolder::retire(const std::string& name, const std::string& new_name) {
  retired_.emplace_back(name, new_name);
}

void OutputFolder::commit() {
  const FolderTurn turn(folder_);
  const Uninterrupted uninterrupted;
  std::error_code error;
  for (const auto& [name, new_name] : retired_) {
    if (!fs::is_regular_file(folder_ / name, error)) continue;
    if (new_name.empty()) {
      fs::remove(folder_ / name, error);
    } else {
      fs::rename(folder_ / name, folder_ / new_name, error);
    }
    if (error) fail(new_name.empty() ? name : new_name, error.message());
  }
  for (const std::string& name : names_) {
    if (name.back() != '/') {
      move_out(name);
      continue;
    }
    fs::create_directories(folder_ / name, error);
    const std::vector<fs::path> files(fs::directory_iterator(staging_ / name), {});
    for (const fs::path& file : files) move_out(name / file.filename());
  }
}

void OutputFolder::move_out(const std::string& name) const {
  std::error_code error;
  fs::rename(staging_ / name, folder_ / name, error);
  if (error) fail(name, error.message());
}

void OutputFolder::fail(const std::string& name, const std::string& reason) const {
  throw InputError({name.empty() ? folder_ : folder_ / name}, "cannot write: " + reason,
                   "choose another place with --out");
}

// A run that was killed outright left its files, and lost its lock on them.
void OutputFolder::remove_abandoned_staging() const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (!starts_with(entry.path().filename(), kStagingPrefix)) continue;
    const int lock = lock_folder(entry.path(), LOCK_EX | LOCK_NB);
    if (lock < 0) continue;
    fs::remove_all(entry.path(), ignored);
    close(lock);
  }
}

}  // namespace vp_npu
