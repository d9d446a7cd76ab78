// Unfinished files and empty folders, which a signal that ends the program removes too.
#pragma once

#include <csignal>
#include <filesystem>

namespace vp_npu {

void add_leftover(const std::filesystem::path& path);

// The newest first. A folder that still holds something stays.
void remove_leftovers();

// Holds those signals back while it lives.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t before_{};
};

}  // namespace vp_npu
