#include "models/arch/output/whole_file.hpp"

#include <fstream>
#include <random>

#include "models/arch/output/output_error.hpp"
#include "models/arch/output/uninterrupted.hpp"

namespace vp_npu {

namespace fs = std::filesystem;

void write_in_place(const fs::path& file, const FileFiller& fill) {
  std::ofstream out(file, std::ios::binary);
  if (out) fill(out);
  if (out) out.close();
  if (!out) throw OutputError(file, last_system_error());
}

void replace_file(const fs::path& file, const std::string& bytes) {
  const auto fill = [&](std::ostream& out) { out << bytes; };
  std::error_code error;
  const fs::file_status present = fs::symlink_status(file, error);
  if (fs::exists(present) && !fs::is_regular_file(present)) return write_in_place(file, fill);

  // Random, as processes on several machines may share the folder.
  const fs::path unfinished =
      file.parent_path() / (".vp_npu-unfinished-" + std::to_string(std::random_device()()));
  const Uninterrupted uninterrupted;
  try {
    write_in_place(unfinished, fill);
    fs::rename(unfinished, file, error);
  } catch (const OutputError& failure) {
    error = failure.cause();
  }
  if (!error) return;
  std::error_code absent;
  fs::remove(unfinished, absent);
  throw OutputError(file, error);
}

}  // namespace vp_npu
