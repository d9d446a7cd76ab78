// Folders of unfinished files, which a signal that ends the program removes too.
#pragma once

#include <filesystem>

namespace vp_npu {

// Without `with_contents`, it goes only if it is empty by then.
void add_leftover(const std::filesystem::path& folder, bool with_contents);
void forget_leftovers();

// The newest first. A signal handler may call it.
void remove_leftovers();

}  // namespace vp_npu
