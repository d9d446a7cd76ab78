#pragma once

#include <filesystem>
#include <utility>
#include <vector>

namespace vp_npu {

// Moves and removals within one file system, which are all undone unless `keep` is called. A
// failure is an OutputError.
class FileMoves {
 public:
  // What is replaced or removed goes into `bin`, which must exist and is the caller's to empty.
  explicit FileMoves(std::filesystem::path bin) : bin_(std::move(bin)) {}
  FileMoves(const FileMoves&) = delete;
  FileMoves& operator=(const FileMoves&) = delete;
  ~FileMoves();

  void move(const std::filesystem::path& from, const std::filesystem::path& to);
  void remove(const std::filesystem::path& file);
  void keep() { ways_back_.clear(); }

 private:
  std::filesystem::path next_in_bin() const;

  std::filesystem::path bin_;
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> ways_back_;  // from, to
};

}  // namespace vp_npu
