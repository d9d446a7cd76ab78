// How the program ends on Ctrl-C and its like: it removes its unfinished files, says what became of
// the others, and dies of that signal, so that a script which runs it stops too.
#pragma once

#include <string>

namespace vp_npu {

// Also makes a closed pipe and a limit on file sizes fail the write, instead of killing us.
void handle_signals();

// The sentence that follows the message of an interruption, or of a write that failed.
void set_state_of_files(const std::string& sentence);
std::string state_of_files();

// From now on a signal waits for `stop_deferring_interruption`, but at most three seconds.
void defer_interruption();
// Whether one is waiting. If so, it then waits for as long as it takes.
bool accept_interruption();
// Does not return if one is waiting.
void stop_deferring_interruption();

}  // namespace vp_npu
