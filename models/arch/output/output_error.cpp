#include "models/arch/output/output_error.hpp"

#include <cerrno>
#include <string>

#include "models/arch/config/wording.hpp"
#include "models/arch/output/staged_folder.hpp"

namespace vp_npu {
namespace {

std::string final_name(const std::filesystem::path& path) {
  std::filesystem::path name;
  for (const std::filesystem::path& part : path) {
    if (!starts_with(part.string(), kStagingPrefix)) name /= part;
  }
  return name.string();
}

std::string cause_text(std::error_code cause) {
  switch (cause.value()) {
    case EEXIST:
    case ENOTDIR:
      return "a file is in the way";
    case EISDIR:
      return "a folder is in the way";
    default:
      return cause.message();
  }
}

std::string first_remedy(std::error_code cause) {
  switch (cause.value()) {
    case ENOSPC:
    case EDQUOT:
      return "free some space, or ";
    case EFBIG:
      return "raise the limit on file sizes, or ";
    case EACCES:
    case EPERM:
      return "check the permissions, or ";
    default:
      return "";
  }
}

}  // namespace

OutputError::OutputError(const std::filesystem::path& path, std::error_code cause)
    : InputError({final_name(path)}, "cannot write: " + cause_text(cause),
                 first_remedy(cause) + "choose another place"),
      cause_(cause) {}

std::error_code last_system_error() {
  return {errno != 0 ? errno : EIO, std::generic_category()};
}

}  // namespace vp_npu
