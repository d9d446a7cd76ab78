#include "platform/sweep/slurm.hpp"

#include <chrono>
#include <fmt/format.h>
#include <fstream>
#include <thread>

#include "models/arch/config/input_error.hpp"
#include "models/arch/output/output_error.hpp"
#include "models/arch/output/whole_file.hpp"
#include "platform/sweep/processes.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kScript = "job.sh";
constexpr const char* kJobFile = "job_id";
constexpr int kMostSilentPolls = 60;

std::string for_shell(const std::string& word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

void write_file(const fs::path& file, const std::string& text) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error) throw OutputError(file, error);
  replace_file(file, text);
}

// Warnings may come before it, and a cluster's name after.
std::string job_id_in(const std::string& answer) {
  const std::string line = answer.substr(answer.rfind('\n') + 1);
  return line.substr(0, line.find_first_not_of("0123456789"));
}

}  // namespace

void SlurmArray::submit(const std::vector<std::string>& command, const std::set<std::size_t>& tasks,
                        std::size_t shares, std::int64_t most_at_once) const {
  // The script opens its own log, as Slurm would expand a % in the folder's name.
  std::string script =
      fmt::format("#!/bin/sh\nexec >{}/\"$SLURM_ARRAY_TASK_ID.log\" 2>&1\ncd {} && exec",
                  for_shell(fs::absolute(folder_)), for_shell(fs::current_path()));
  for (const std::string& word : command) script += " " + for_shell(word);
  write_file(folder_ / kScript,
             script + fmt::format(" --share \"$SLURM_ARRAY_TASK_ID/{}\"\n", shares));

  const std::string limit = most_at_once == 0 ? "" : fmt::format("%{}", most_at_once);
  const CommandOutput answer =
      run_command({"sbatch", "--parsable", "--job-name=vp_npu",
                   fmt::format("--array={}{}", fmt::join(tasks, ","), limit), "--output=/dev/null",
                   fs::absolute(folder_ / kScript)});
  const std::string id = job_id_in(answer.text);
  if (!answer.succeeded || id.empty()) {
    throw InputError({"--launcher", "slurm"}, answer.text,
                     "check that sbatch works here; its SBATCH_ variables choose the partition");
  }
  write_file(folder_ / kJobFile, id);
}

std::string SlurmArray::job_id() const {
  std::string text;
  std::ifstream(folder_ / kJobFile) >> text;
  return job_id_in(text);
}

void SlurmArray::wait(const std::function<void()>& tick) const {
  const std::string id = job_id();
  for (int silent = 0; !id.empty(); std::this_thread::sleep_for(std::chrono::seconds(1))) {
    const CommandOutput queue = run_command({"squeue", "--noheader", "--format=%i", "--job=" + id});
    tick();
    // Slurm forgets a job some minutes after its end.
    if (queue.succeeded ? queue.text.empty() : queue.text.find("Invalid job") != std::string::npos)
      break;
    silent = queue.succeeded ? 0 : silent + 1;
    if (silent == kMostSilentPolls) {
      throw InputError({"--launcher", "slurm"}, queue.text,
                       "run the sweep again when squeue works, and it waits for job " + id);
    }
  }
  std::error_code ignored;
  fs::remove(folder_ / kJobFile, ignored);
}

fs::path SlurmArray::log_of(std::size_t task) const {
  return folder_ / fmt::format("{}.log", task);
}

}  // namespace vp_npu
