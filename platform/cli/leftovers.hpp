// Folders of unfinished files, which a signal that ends the program removes too.
#pragma once

#include <csignal>
#include <filesystem>

namespace vp_npu {

// A folder that goes only if it is empty by then.
void add_leftover(const std::filesystem::path& folder);
// A folder that goes with all that it holds.
void add_leftover_tree(const std::filesystem::path& folder);

// The newest first.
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
