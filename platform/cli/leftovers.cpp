#include "platform/cli/leftovers.hpp"

#include <array>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <string>
#include <unistd.h>
#include <vector>

namespace vp_npu {
namespace {

constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU};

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

// Calls only what a signal handler may.
void unlink_leftovers() {
  for (auto leftover = leftovers.rbegin(); leftover != leftovers.rend(); ++leftover) {
    if (leftover->with_contents) {
      unlink_tree(AT_FDCWD, leftover->folder.c_str());
    } else {
      rmdir(leftover->folder.c_str());
    }
  }
}

void end_by_signal(int number) {
  unlink_leftovers();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void add(const Leftover& leftover) {
  const Uninterrupted uninterrupted;
  for (const int number : kEndingSignals) {
    if (std::signal(number, end_by_signal) == SIG_IGN)
      std::signal(number, SIG_IGN);  // as under nohup
  }
  std::signal(SIGXFSZ, SIG_IGN);  // the write fails instead, and says why
  leftovers.push_back(leftover);
}

}  // namespace

void add_leftover(const std::filesystem::path& folder) {
  add({folder, /*with_contents=*/false});
}

void add_leftover_tree(const std::filesystem::path& folder) {
  add({folder, /*with_contents=*/true});
}

void remove_leftovers() {
  const Uninterrupted uninterrupted;
  unlink_leftovers();
  leftovers.clear();
}

Uninterrupted::Uninterrupted() {
  sigset_t held;
  sigemptyset(&held);
  for (const int number : kEndingSignals) sigaddset(&held, number);
  sigprocmask(SIG_BLOCK, &held, &before_);
}

Uninterrupted::~Uninterrupted() {
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

}  // namespace vp_npu
