// vp_npu_fuzz --target=NAME -dict=FILE [--cpu-seconds=N] [LIBFUZZER'S ARGUMENTS]
#include <csignal>
#include <cstdint>
#include <ctime>
#include <optional>
#include <systemc>
#include <unistd.h>
#include <vector>

#include "tests/fuzz/engine/mutator.hpp"
#include "tests/fuzz/targets.hpp"

namespace vp_npu::test::fuzz {
namespace {

// Simulated time never goes back, and a stream can take hours of it.
constexpr std::uint64_t kRestartTicks = std::uint64_t{1} << 61;

std::vector<char*> arguments;
Target chosen_target = nullptr;
std::optional<Mutator> mutator;

std::string option(std::string_view prefix) {
  for (const char* argument : arguments) {
    if (argument != nullptr && std::string_view(argument).substr(0, prefix.size()) == prefix)
      return argument + prefix.size();
  }
  return {};
}

// libFuzzer's own limit counts wall time. SIGUSR1 makes it print its totals and exit.
void stop_after(std::time_t cpu_seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGUSR1;
  timer_t timer{};
  const itimerspec times{{1, 0}, {cpu_seconds, 0}};
  expect(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
             timer_settime(timer, TIMER_ABSTIME, &times, nullptr) == 0,
         "CPU time can be limited");
}

std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::size_t hand_back(const std::string& input, std::uint8_t* data, std::size_t room) {
  return input.copy(reinterpret_cast<char*>(data), room);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(const int* count, char*** given) {
  arguments.assign(*given, *given + *count + 1);
  chosen_target = find_target(option("--target="));
  expect(chosen_target != nullptr, "--target names a target");
  mutator.emplace(option("-dict="));
  if (const std::string seconds = option("--cpu-seconds="); !seconds.empty())
    stop_after(std::stol(seconds));
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  refusal_of(chosen_target, text_of(data, size));
  if (chosen_target == fuzz_stream && sc_core::sc_time_stamp().value() > kRestartTicks) {
    std::signal(SIGALRM, SIG_IGN);  // libFuzzer's interval timer outlives the handler
    execv(arguments.front(), arguments.data());
  }
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                    unsigned seed) {
  std::string input(text_of(data, size));
  const bool is_binary = input.find('\0') != std::string::npos;
  if (seed % 4 < (is_binary ? 2 : 1)) return LLVMFuzzerMutate(data, size, room);
  mutator->mutate(input, seed);
  return hand_back(input, data, room);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                      const std::uint8_t* other, std::size_t other_size,
                                      std::uint8_t* result, std::size_t room, unsigned seed) {
  // libFuzzer chooses this as often as the mutator, and tries again after a 0.
  if (seed % 4 != 0) return 0;
  std::string input(text_of(data, size));
  mutator->cross(input, text_of(other, other_size), seed);
  return hand_back(input, result, room);
}

// SystemC's library refers to it, but `main` is libFuzzer's.
int sc_main(int /*count*/, char** /*arguments*/) {
  return 1;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace vp_npu::test::fuzz
