#pragma once

#include <csignal>
#include <sys/resource.h>

#include "tests/support/catch.hpp"

namespace vp_npu::test {

// The message of the `Error` that `action` throws while no file may pass `bytes`, as on a full
// disk.
template <class Error, class Action>
std::string message_without_room(rlim_t bytes, Action&& action) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{bytes, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::string message = message_of<Error>(action);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  return message;
}

}  // namespace vp_npu::test
