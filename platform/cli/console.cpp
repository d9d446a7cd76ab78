#include "platform/cli/console.hpp"

#include <array>
#include <cstdio>
#include <fcntl.h>
#include <fmt/core.h>
#include <stdexcept>
#include <sys/stat.h>
#include <unistd.h>

#include "models/arch/output/output_error.hpp"
#include "platform/cli/files/interruption.hpp"

namespace vp_npu {
namespace {

bool outputs_are_one_file() {
  struct stat out {};
  struct stat err {};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
         out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

}  // namespace

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void print_output(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    const std::string cause = last_system_error().message();
    throw std::runtime_error(
        fmt::format("cannot write to standard output: {}. {}", cause, state_of_files()));
  }
}

void log_line(const Options& options, LogLevel level, const std::string& text) {
  constexpr std::array kLabels{"error", "warning", "notice", "debug"};
  if (level > options.log_level) return;
  std::fputs(fmt::format("vp_npu: {}: {}\n", kLabels[static_cast<std::size_t>(level)], inert(text))
                 .c_str(),
             stderr);
}

void log_output_error(const Options& options, const OutputError& error) {
  const char* const option = options.subcommand == Subcommand::kCompare ? "TMPDIR" : "--out";
  log_line(options, LogLevel::kError,
           fmt::format("{} with {}. {}", error.what(), option, state_of_files()));
}

void log_notices(const Options& options, const std::vector<std::string>& notices) {
  if (!options.json && outputs_are_one_file()) return;
  for (const std::string& notice : notices) log_line(options, LogLevel::kInfo, notice);
}

std::string inert(const std::string& text) {
  std::string result;
  for (const unsigned char letter : text) {
    const bool control = (letter < ' ' && letter != '\n' && letter != '\t') || letter == 0x7f;
    result +=
        control ? fmt::format("\\x{:02x}", letter) : std::string(1, static_cast<char>(letter));
  }
  return result;
}

}  // namespace vp_npu
