#include "platform/cli/leftovers.hpp"

#include <array>
#include <string>
#include <unistd.h>
#include <vector>

namespace vp_npu {
namespace {

constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU};

std::vector<std::string> leftovers;  // changed only while uninterrupted

// Calls only what a signal handler may.
void unlink_leftovers() {
  for (auto path = leftovers.rbegin(); path != leftovers.rend(); ++path) {
    if (unlink(path->c_str()) != 0) rmdir(path->c_str());
  }
}

void end_by_signal(int number) {
  unlink_leftovers();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void add_leftover(const std::filesystem::path& path) {
  const Uninterrupted uninterrupted;
  for (const int number : kEndingSignals) {
    if (std::signal(number, end_by_signal) == SIG_IGN)
      std::signal(number, SIG_IGN);  // as under nohup
  }
  std::signal(SIGXFSZ, SIG_IGN);  // the write fails instead, and says why
  leftovers.push_back(path);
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
