// Files that appear whole or not at all, even if the program fails or is interrupted.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

namespace vp_npu {

// Files are written into a hidden folder inside the output folder, and `commit` moves them out.
// A process has one at a time. Every failure is an InputError that names the path.
class OutputFolder {
 public:
  explicit OutputFolder(std::filesystem::path folder);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  const std::filesystem::path& path() const { return folder_; }
  const std::vector<std::string>& names() const { return names_; }

  // Where to write the file that will be called `name`.
  std::filesystem::path stage(const std::string& name);
  // Where a file that is staged already can be read.
  std::filesystem::path staged(const std::string& name) const { return staging_ / name; }
  // An empty folder. Its files will join those of the folder called `name`.
  std::filesystem::path stage_folder(const std::string& name);
  // Stages a file, fills it, and returns where it is until the commit.
  std::filesystem::path write(const std::string& name,
                              const std::function<void(std::ostream&)>& fill);

  // At the commit, a file left by an earlier run takes `new_name`, or with none is removed.
  void retire(const std::string& name, const std::string& new_name = "");

  void commit();

 private:
  [[noreturn]] void fail(const std::string& name, const std::string& reason) const;
  void move_out(const std::string& name) const;
  void remove_abandoned_staging() const;

  std::filesystem::path folder_;
  std::filesystem::path staging_;
  int staging_lock_ = -1;
  std::vector<std::string> names_;
  std::vector<std::pair<std::string, std::string>> retired_;
};

}  // namespace vp_npu
