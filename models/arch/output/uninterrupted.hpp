#pragma once

#include <array>
#include <csignal>

namespace vp_npu {

// How people, terminals and schedulers ask a program to end.
constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP, SIGXCPU};

// Holds those signals and the alarm back from this thread while it lives.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGALRM);
    for (const int number : kEndingSignals) sigaddset(&held, number);
    sigprocmask(SIG_BLOCK, &held, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace vp_npu
