// Child processes. None outlives this one.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

namespace vp_npu {

// The cores that this process may use.
std::int64_t usable_cores();

struct ProcessEnding {
  std::string failure;          // the message of what it threw, or the signal that ended it, if any
  std::error_code write_error;  // instead, the cause of an OutputError
};

// Runs `work` for each index below `count` in a process of its own, at most `jobs` at a time.
// `ended` hears of each.
void run_in_processes(std::size_t count, std::int64_t jobs,
                      const std::function<void(std::size_t)>& work,
                      const std::function<void(std::size_t, const ProcessEnding&)>& ended);

struct CommandOutput {
  bool succeeded;
  std::string text;  // of both its outputs
};

// Without a shell. The program is looked for on the PATH.
CommandOutput run_command(const std::vector<std::string>& words);

}  // namespace vp_npu
