#include "models/arch/output/file_moves.hpp"

#include <string>

#include "models/arch/output/output_error.hpp"

namespace vp_npu {

namespace fs = std::filesystem;

FileMoves::~FileMoves() {
  std::error_code beyond_help;
  for (auto way = ways_back_.rbegin(); way != ways_back_.rend(); ++way)
    fs::rename(way->first, way->second, beyond_help);
}

void FileMoves::move(const fs::path& from, const fs::path& to) {
  std::error_code error;
  const fs::file_status present = fs::symlink_status(to, error);
  if (fs::is_directory(present)) throw OutputError(to, make_error_code(std::errc::is_a_directory));
  if (fs::exists(present)) {
    // With a second link, the name never stands empty. Not every file system has them.
    const fs::path saved = next_in_bin();
    fs::create_hard_link(to, saved, error);
    if (error) {
      remove(to);
    } else {
      ways_back_.emplace_back(saved, to);
    }
  }
  fs::rename(from, to, error);
  if (error) throw OutputError(to, error);
  ways_back_.emplace_back(to, from);
}

void FileMoves::remove(const fs::path& file) {
  const fs::path saved = next_in_bin();
  std::error_code error;
  fs::rename(file, saved, error);
  if (error) throw OutputError(file, error);
  ways_back_.emplace_back(saved, file);
}

fs::path FileMoves::next_in_bin() const {
  return bin_ / (".replaced-" + std::to_string(ways_back_.size()));
}

}  // namespace vp_npu
