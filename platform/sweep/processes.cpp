#include "platform/sweep/processes.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fmt/core.h>
#include <map>
#include <memory>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

#include "models/arch/output/output_error.hpp"

namespace vp_npu {
namespace {

// An exit status above this carries an errno: a message might find no room either.
constexpr int kWriteErrorBase = 128;

[[noreturn]] void fail(const char* action) {
  throw std::system_error(errno, std::generic_category(), action);
}

// A file, unlike a pipe, takes any amount while nobody reads. In memory, it needs no disk.
class Child {
 public:
  explicit Child(const std::function<void()>& work)
      : output_(fdopen(memfd_create("output", MFD_CLOEXEC), "r"), std::fclose) {
    if (!output_) fail("cannot make a temporary file");
    const pid_t parent = getpid();
    id_ = fork();
    if (id_ < 0) fail("cannot start a process");
    if (id_ != 0) return;
    for (const int signal : {SIGTERM, SIGPIPE}) std::signal(signal, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // which waits for a file that is being written
    if (getppid() != parent) _exit(1);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(output_.get()), stream);
    try {
      work();
    } catch (const OutputError& error) {
      _exit(kWriteErrorBase + error.cause().value());
    } catch (const std::exception& error) {
      std::fputs(error.what(), stderr);
      _exit(1);
    }
    _exit(0);
  }

  pid_t id() const { return id_; }

  std::string output() const {
    std::string text;
    std::rewind(output_.get());
    for (int letter = 0; (letter = std::fgetc(output_.get())) != EOF;)
      text += static_cast<char>(letter);
    text.erase(text.find_last_not_of('\n') + 1);
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_;
  pid_t id_ = 0;
};

pid_t await(pid_t which, int& status) {
  for (;;) {
    if (const pid_t ended = waitpid(which, &status, 0); ended > 0) return ended;
    if (errno != EINTR) fail("cannot wait for a process");
  }
}

ProcessEnding ending_of(const Child& child, int status) {
  if (status == 0) return {};
  if (WIFSIGNALED(status))
    return {fmt::format("its process ended: {}", strsignal(WTERMSIG(status)))};
  const int code = WEXITSTATUS(status);
  if (code > kWriteErrorBase && code <= kWriteErrorBase + EDQUOT)
    return {"", {code - kWriteErrorBase, std::generic_category()}};
  const std::string said = child.output();
  return {said.empty() ? fmt::format("its process ended with {}", code) : said};
}

}  // namespace

std::int64_t usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void run_in_processes(std::size_t count, std::int64_t jobs,
                      const std::function<void(std::size_t)>& work,
                      const std::function<void(std::size_t, const ProcessEnding&)>& ended) {
  std::map<pid_t, std::pair<std::size_t, Child>> running;
  for (std::size_t next = 0; next < count || !running.empty();) {
    if (next < count && static_cast<std::int64_t>(running.size()) < jobs) {
      Child child([&] { work(next); });
      const pid_t id = child.id();
      running.emplace(id, std::pair(next++, std::move(child)));
      continue;
    }
    int status = 0;
    if (const auto done = running.extract(await(-1, status)))
      ended(done.mapped().first, ending_of(done.mapped().second, status));
  }
}

CommandOutput run_command(const std::vector<std::string>& words) {
  const Child child([copy = words]() mutable {
    std::vector<char*> arguments(copy.size() + 1);
    for (std::size_t index = 0; index < copy.size(); ++index) arguments[index] = copy[index].data();
    execvp(arguments.front(), arguments.data());
    fail(("cannot run " + copy.front()).c_str());
  });
  int status = 0;
  await(child.id(), status);
  return {status == 0, child.output()};
}

}  // namespace vp_npu
