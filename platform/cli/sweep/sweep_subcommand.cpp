#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fmt/core.h>
#include <set>
#include <unistd.h>

#include "models/arch/config/shipped.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/output/output_error.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/interruption.hpp"
#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/result.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/cli/sweep/points.hpp"
#include "platform/cli/sweep/sweep_summary.hpp"
#include "platform/cli/text_layout.hpp"
#include "platform/sweep/point_store.hpp"
#include "platform/sweep/processes.hpp"
#include "platform/sweep/slurm.hpp"
#include "platform/sweep/sweep_table.hpp"
#include "traces/report/page.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Indices = std::vector<std::size_t>;

constexpr const char* kPointsFolder = "points";

// One line that changes on a terminal, and elsewhere a line for each tenth.
class Progress {
 public:
  Progress(const Options& options, std::size_t total) : options_(options), total_(total) {}

  void show(std::size_t done) {
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const bool is_news = is_terminal ? done != shown_ : done * 10 / total_ != shown_ * 10 / total_;
    if (options_.log_level < LogLevel::kInfo || !is_news) return;
    shown_ = done;
    const std::chrono::duration<double, std::milli> spent =
        std::chrono::steady_clock::now() - start_;
    const std::string text =
        fmt::format("{} of {} points, about {} left", done, total_,
                    time_text(spent.count() * (total_ - done) / std::max<std::size_t>(1, done)));
    if (!is_terminal) {
      if (done != total_) log_line(options_, LogLevel::kInfo, text);
      return;
    }
    std::fputs(("\r\033[K" + (done == total_ ? "" : text)).c_str(), stderr);
  }

 private:
  const Options& options_;
  std::size_t total_;
  std::size_t shown_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class SweepRun {
 public:
  explicit SweepRun(const Options& options)
      : options_(options),
        sweep_(read_sweep(find_file(options.operand, {}, options.request.shipped / "sweeps",
                                    {"sweep", printable(options.operand)}))),
        folder_(options.out.empty() ? fs::path("out") / sweep_.name : options.out),
        points_(plan_points(sweep_, options, stored_workload())),
        store_(points_folder()) {}

  ExitStatus run() {
    if (options_.share) {
      run_here(missing(), 1);
      for (const auto& [inputs, reason] : failures_) log_line(options_, LogLevel::kError, reason);
      return failures_.empty() ? ExitStatus::kDone : ExitStatus::kFaulted;
    }
    check_writable();
    set_state_of_files("The finished points are kept, and the same command goes on from them.");
    const SlurmArray slurm(folder_ / "slurm");
    if (!slurm.job_id().empty()) {
      log_line(options_, LogLevel::kInfo, "waiting for the earlier Slurm job " + slurm.job_id());
      slurm.wait([] {});
    }
    const Indices due = missing();
    if (options_.uses_slurm) {
      run_on(slurm, due);
    } else {
      run_here(due, options_.jobs != 0 ? options_.jobs : usable_cores());
    }
    return report(due.size());
  }

 private:
  // Under the name of its content, so that a task of an earlier sweep keeps its own.
  fs::path stored_workload() const {
    if (sweep_.inline_workload.empty()) return {};
    fs::path file = folder_ / "bases" / digest_of(sweep_.inline_workload) / "base.json";
    if (options_.share) return file;
    OutputFolder files(file.parent_path());
    files.write(file.filename(), [&](std::ostream& out) { out << sweep_.inline_workload; });
    files.commit(state_of_files());
    return file;
  }

  // A mistake in the base or in a key's name refuses every point.
  fs::path points_folder() const {
    const auto is_refused = [](const Point& point) { return point.inputs.empty(); };
    if (std::all_of(points_.begin(), points_.end(), is_refused))
      throw std::runtime_error("no point of the sweep can run: " + points_.front().refusal);
    return folder_ / kPointsFolder;
  }

  // Before any work is done for the table.
  void check_writable() const { const OutputFolder trial(folder_); }

  // Points with equal inputs count once.
  Indices missing() const {
    Indices indices;
    std::set<std::string_view> seen;
    for (std::size_t index = 0; index < points_.size(); ++index) {
      const std::string& inputs = points_[index].inputs;
      if (inputs.empty() || !seen.insert(inputs).second) continue;
      if (options_.share && index % options_.share->count != options_.share->index) continue;
      if (store_.find(inputs).is_null()) indices.push_back(index);
    }
    return indices;
  }

  void run_here(const Indices& due, std::int64_t jobs) {
    Progress progress(options_, due.size());
    std::size_t done = 0;
    const auto work = [&](std::size_t turn) {
      const Point& point = points_[due[turn]];
      store_.keep(point.inputs, run_point(point));
    };
    run_in_processes(due.size(), jobs, work, [&](std::size_t turn, const ProcessEnding& ending) {
      const std::string& inputs = points_[due[turn]].inputs;
      if (ending.write_error) throw OutputError(store_.file_of(inputs), ending.write_error);
      if (!ending.failure.empty()) failures_[inputs] = ending.failure;
      progress.show(++done);
    });
  }

  std::vector<std::string> task_command() const {
    std::vector<std::string> words{fs::read_symlink("/proc/self/exe"), "sweep",
                                   "--out=" + folder_.string()};
    if (options_.fast) words.emplace_back("--fast");
    if (!options_.request.hardware.empty())
      words.push_back("--hardware=" + options_.request.hardware);
    for (const std::string& setting : options_.request.settings)
      words.push_back("--set=" + setting);
    words.push_back(fs::exists(options_.operand) ? fs::absolute(options_.operand)
                                                 : options_.operand);
    return words;
  }

  void run_on(const SlurmArray& slurm, const Indices& due) {
    if (due.empty()) return;
    const std::size_t shares = std::min(points_.size(), kMostSlurmTasks);
    std::set<std::size_t> tasks;
    for (const std::size_t index : due) {
      tasks.insert(index % shares);
      failures_[points_[index].inputs] =
          "its Slurm task gave no result; see " + slurm.log_of(index % shares).string();
    }
    slurm.submit(task_command(), tasks, shares, options_.jobs);
    log_line(options_, LogLevel::kInfo,
             fmt::format("Slurm job {} has {} tasks, and goes on if this is interrupted",
                         slurm.job_id(), tasks.size()));
    Progress progress(options_, due.size());
    slurm.wait([&] {
      progress.show(std::count_if(due.begin(), due.end(), [&](std::size_t index) {
        return fs::exists(store_.file_of(points_[index].inputs));
      }));
    });
  }

  ExitStatus report(std::size_t due) {
    SweepTable rows(sweep_);
    std::size_t failed = 0;
    for (const Point& point : points_) {
      Result record = point.inputs.empty()
                          ? Result{{"status", "infeasible"}, {"reason", point.refusal}}
                          : store_.find(point.inputs);
      if (record.is_null()) {
        record = {{"status", "failed"}, {"reason", failures_[point.inputs]}};
        ++failed;
      }
      rows.add(record, fs::path(kPointsFolder) / store_.file_of(point.inputs).filename());
    }
    const Result table = std::move(rows).finish();
    OutputFolder files(folder_);
    files.write("sweep.json", [&](std::ostream& out) { out << result_text(table); });
    files.write("sweep.csv", [&](std::ostream& out) { write_csv(table, out); });
    files.write(kReportFile, [&](std::ostream& out) { write_page(Page::kSweep, table, out); });
    files.commit();
    print_output(options_.json ? result_text(table) : inert(sweep_summary(table, due, files)));
    if (failed == 0) return ExitStatus::kDone;
    log_line(options_, LogLevel::kError,
             fmt::format("{} points failed; running the sweep again retries them", failed));
    return ExitStatus::kFaulted;
  }

  const Options& options_;
  Sweep sweep_;
  fs::path folder_;
  std::vector<Point> points_;
  PointStore store_;
  std::map<std::string, std::string> failures_;  // by inputs
};

}  // namespace

ExitStatus run_sweep(const Options& options) {
  return SweepRun(options).run();
}

}  // namespace vp_npu
