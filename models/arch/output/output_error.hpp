#pragma once

#include <filesystem>
#include <system_error>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {

// A file or folder that cannot be written. The message ends in "choose another place", so that a
// program can add how.
class OutputError : public InputError {
 public:
  // A staged file is named as it would have been after the commit.
  OutputError(const std::filesystem::path& path, std::error_code cause);

  std::error_code cause() const { return cause_; }

 private:
  std::error_code cause_;
};

// errno, after a stream or a system call has failed.
std::error_code last_system_error();

}  // namespace vp_npu
