#include "platform/cli/files/interruption.hpp"

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <unistd.h>

#include "models/arch/output/uninterrupted.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/leftovers.hpp"

namespace vp_npu {
namespace {

constexpr unsigned kPatienceSeconds = 3;

// The handlers read these. The sentence is changed only while uninterrupted.
std::array<char, PATH_MAX> files_sentence{"No file was changed."};
pid_t main_process = 0;
volatile std::sig_atomic_t is_deferring = 0;
volatile std::sig_atomic_t waiting_signal = 0;

const char* signal_text(int number) {
  switch (number) {
    case SIGINT:
      return "interrupted. ";
    case SIGTERM:
      return "terminated. ";
    case SIGHUP:
      return "the terminal hung up. ";
    default:
      return "the limit on CPU time is reached. ";
  }
}

// Calls only what a signal handler may.
[[noreturn]] void end_by_signal(int number) {
  const Uninterrupted uninterrupted;
  remove_leftovers();
  if (getpid() == main_process) {
    const char* const past_progress_bar = isatty(STDERR_FILENO) != 0 ? "\n" : "";
    const char* const sentence = files_sentence.data();
    for (const char* text :
         {past_progress_bar, "vp_npu: error: ", signal_text(number), sentence, "\n"}) {
      if (write(STDERR_FILENO, text, std::strlen(text)) < 0) break;
    }
  }
  std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  _exit(128 + number);  // a container's first process survives its own signals
}

void on_alarm(int /*number*/) {
  end_by_signal(waiting_signal);
}

// A second signal does not hurry it: `timeout` sends two at once.
void on_ending_signal(int number) {
  if (is_deferring == 0) end_by_signal(number);
  if (waiting_signal != 0) return;
  waiting_signal = number;
  std::signal(SIGALRM, on_alarm);
  alarm(kPatienceSeconds);
}

}  // namespace

void handle_signals() {
  main_process = getpid();
  const Uninterrupted uninterrupted;
  for (const int number : kEndingSignals) {
    if (std::signal(number, on_ending_signal) == SIG_IGN)
      std::signal(number, SIG_IGN);  // as under nohup
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

void set_state_of_files(const std::string& sentence) {
  const Uninterrupted uninterrupted;
  files_sentence[inert(sentence).copy(files_sentence.data(), files_sentence.size() - 1)] = '\0';
}

std::string state_of_files() {
  return files_sentence.data();
}

void defer_interruption() {
  is_deferring = 1;
}

bool accept_interruption() {
  if (waiting_signal == 0) return false;
  alarm(0);
  return true;
}

void stop_deferring_interruption() {
  is_deferring = 0;
  if (waiting_signal != 0) end_by_signal(waiting_signal);
}

}  // namespace vp_npu
