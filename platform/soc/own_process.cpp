#include "platform/soc/own_process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace vp_npu {
namespace {

// An answer ends with one of these, so that a model which calls exit gives none.
constexpr char kFigures = 'F';
constexpr char kError = 'E';

std::string answer_of(const std::function<Figures()>& work) {
  try {
    const Figures figures = work();
    const auto* bytes = reinterpret_cast<const char*>(figures.data());
    return std::string(bytes, bytes + figures.size() * sizeof(double)) + kFigures;
  } catch (const std::exception& error) {
    return error.what() + std::string(1, kError);
  } catch (...) {
    return std::string("it threw something that is no std::exception") + kError;
  }
}

[[noreturn]] void serve(const std::function<Figures()>& work, int pipe_end) {
  // A test framework's handlers would report a crash as their own.
  for (const int crash : {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGBUS}) signal(crash, SIG_DFL);
  const std::string answer = answer_of(work);
  if (std::FILE* out = fdopen(pipe_end, "w")) std::fwrite(answer.data(), 1, answer.size(), out);
  _exit(std::fflush(nullptr));
}

std::string read_all(int pipe_end) {
  std::string text;
  std::array<char, 4096> piece{};
  for (;;) {
    const ssize_t count = read(pipe_end, piece.data(), piece.size());
    if (count > 0) {
      text.append(piece.data(), count);
    } else if (count == 0 || errno != EINTR) {
      return text;
    }
  }
}

}  // namespace

Figures figures_from_own_process(const std::function<Figures()>& work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) serve(work, ends[1]);
  close(ends[1]);
  std::string answer = read_all(ends[0]);
  close(ends[0]);
  if (child < 0) throw std::runtime_error("this computer cannot start another process");
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    throw std::runtime_error(std::string("the simulation crashed: ") + strsignal(WTERMSIG(status)));
  if (answer.empty()) throw std::runtime_error("the model ended the process");

  const char kind = answer.back();
  answer.pop_back();
  if (kind == kError) throw std::runtime_error(answer);
  Figures figures(answer.size() / sizeof(double));
  std::copy(answer.begin(), answer.end(), reinterpret_cast<char*>(figures.data()));
  return figures;
}

void run_in_own_process(const std::function<void()>& work) {
  figures_from_own_process([&] {
    work();
    return Figures();
  });
}

}  // namespace vp_npu
