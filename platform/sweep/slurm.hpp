// A sweep's work as a Slurm job array.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace vp_npu {

// Slurm's default MaxArraySize allows no more.
constexpr std::size_t kMostSlurmTasks = 1000;

// The folder keeps the script, the tasks' logs, and the job's id until it has ended.
class SlurmArray {
 public:
  explicit SlurmArray(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Each task runs `command` in this working directory, with `--share TASK/shares` added. Throws
  // InputError if Slurm refuses.
  void submit(const std::vector<std::string>& command, const std::set<std::size_t>& tasks,
              std::size_t shares, std::int64_t most_at_once) const;

  // Empty if no job is pending, also from an earlier process.
  std::string job_id() const;
  // Calls `tick` about once a second until that job has ended.
  void wait(const std::function<void()>& tick) const;

  std::filesystem::path log_of(std::size_t task) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace vp_npu
