#include "platform/cli/files/leftovers.hpp"

#include <array>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <string>
#include <unistd.h>
#include <vector>

#include "models/arch/output/uninterrupted.hpp"

namespace vp_npu {
namespace {

struct Leftover {
  std::string folder;
  bool with_contents;
};

std::vector<Leftover> leftovers;  // changed only while uninterrupted

// For a signal handler, which may not use readdir, as that allocates. Follows no link.
void unlink_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 4096> entries;
  for (ssize_t bytes = 0; (bytes = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < bytes;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      if (std::strcmp(entry->d_name, ".") != 0 && std::strcmp(entry->d_name, "..") != 0)
        unlink_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

void add_leftover(const std::filesystem::path& folder, bool with_contents) {
  const Uninterrupted uninterrupted;
  leftovers.push_back({folder, with_contents});
}

void forget_leftovers() {
  const Uninterrupted uninterrupted;
  leftovers.clear();
}

void remove_leftovers() {
  for (auto leftover = leftovers.rbegin(); leftover != leftovers.rend(); ++leftover) {
    if (leftover->with_contents) {
      unlink_tree(AT_FDCWD, leftover->folder.c_str());
    } else {
      rmdir(leftover->folder.c_str());
    }
  }
}

}  // namespace vp_npu
