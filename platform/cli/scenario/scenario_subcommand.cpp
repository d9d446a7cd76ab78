#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/hardware_builder.hpp"
#include "models/arch/config/shipped.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/result_format.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/earlier_output.hpp"
#include "platform/cli/run/run_traces.hpp"
#include "platform/cli/run/simulation.hpp"
#include "platform/cli/scenario/step_report.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/cli/text_layout.hpp"
#include "platform/runtime/device/board.hpp"
#include "platform/soc/helper.hpp"
#include "platform/soc/soc.hpp"
#include "traces/check/hazard_monitor.hpp"

namespace vp_npu {
namespace {

HardwareDescription hardware_of(const Options& options, const Scenario& scenario) {
  for (const std::string& setting : options.request.settings) {
    if (starts_with(setting, "hardware.")) continue;
    throw InputError({"--set", printable(setting)}, "a scenario takes only hardware keys here",
                     "put a workload key under a model's \"set\" in the file");
  }
  const std::string& hardware = options.request.hardware;
  return HardwareDescription::load(hardware.empty() ? "mobile" : hardware,
                                   {options.request.settings, !scenario.timing_only});
}

class ScenarioRun {
 public:
  ScenarioRun(const Options& options, const HardwareDescription& hardware, OutputFolder& files)
      : options_(options), device_(hardware), soc_(*device_.detail().soc()) {
    Probe& probe = soc_.npu().probe();
    probe.attach(statistics_);
    if (options.vcd || options.perfetto)
      probe.attach(recorder_.emplace(options, options.window, files));
    if (!options.check) return;
    probe.attach(monitor_);
    soc_.gpu()->share_writes_with(probe);
    soc_.gpu()->executor().probe().attach(gpu_monitor_);
  }

  const Hardware& hardware() const { return device_.npu().hardware(); }

  // A failure that the step does not allow sets the status.
  Result run(const ScenarioStep& step, ExitStatus& status) {
    const double start_ms = Board::now_ms();
    const std::int64_t interrupts = interrupts_taken();
    const Notices notices = device_.notices();
    Result report{{"action", name_of(step.action)}, {"start_ms", start_ms}, {"time_ms", 0}};
    const auto fail = [&](const std::exception& error, ExitStatus kind) {
      report["error"] = error.what();
      if (!step.may_fail) status = kind;
    };
    try {
      perform(step, device_, report);
    } catch (const InputError& error) {
      fail(error, ExitStatus::kBadInput);
    } catch (const DeviceError& error) {
      fail(error, ExitStatus::kFaulted);
    }
    report["time_ms"] = Board::now_ms() - start_ms;
    report["interrupts"] = interrupts_taken() - interrupts;
    add_work(report);
    for (const std::string& notice : device_.notices()) {
      if (std::count(notices.begin(), notices.end(), notice) == 0)
        report["notices"].push_back(notice);
    }
    report["state"] = state_of(device_);
    return report;
  }

  void finish(Result& result) {
    result["total_ms"] = Board::now_ms();
    if (options_.check) report_hazards(monitor_, gpu_monitor_, options_, result);
    if (recorder_) add_trace_summary(recorder_->complete(), result);
  }

 private:
  std::int64_t interrupts_taken() const {
    std::int64_t count = 0;
    for (const auto& [vector, taken] : soc_.host().interrupts_taken()) count += taken;
    return count;
  }

  void add_work(Result& report) {
    Result& times = report["phase_ms"] = Result::object();
    for (const PhaseStatistics& phase : statistics_.phases())
      times[phase.name] = times.value(phase.name, 0.0) + to_ms(phase.time);
    statistics_.clear();
    for (const auto& [phase, work] : soc_.gpu()->take_work()) report["gpu"][phase] = describe(work);
  }

  const Options& options_;
  Device device_;
  Soc& soc_;
  Statistics statistics_{soc_.npu().probe(), hardware()};
  std::optional<RunTraces> recorder_;
  HazardMonitor monitor_, gpu_monitor_;
};

}  // namespace

ExitStatus run_scenario(const Options& options) {
  const std::string name = options.operand.string();
  const Scenario scenario = read_scenario(
      find_file(name, {}, options.request.shipped / "scenarios", {"scenario", printable(name)}));
  const HardwareDescription hardware = hardware_of(options, scenario);
  OutputFolder files(options.out.empty() ? std::filesystem::path("out") / scenario.name
                                         : options.out);
  retire_result(files);
  ScenarioRun run(options, hardware, files);
  const auto show = [&](const std::string& text) {
    if (!options.json) print_output(inert(text));
  };

  Result result{{"format", kResultFormat},
                {"mode", mode_of(run.hardware())},
                {"notices", hardware.notices()},
                {"scenario", scenario.name},
                {"hardware", Result::parse(json_text(run.hardware()))}};
  show(entry_text("Scenario", fmt::format("{} on {}, {}", scenario.name, run.hardware().name,
                                          scenario.timing_only ? "timing only" : "functional")) +
       "\n");
  ExitStatus status = ExitStatus::kDone;
  for (std::size_t index = 0; index < scenario.steps.size() && status == ExitStatus::kDone;
       ++index) {
    result["steps"].push_back(run.run(scenario.steps[index], status));
    const Result& report = result["steps"].back();
    show(step_text(index + 1, report));
    if (status != ExitStatus::kDone) {
      log_line(options, LogLevel::kError,
               fmt::format("{}: steps[{}]: {}", name, index, report["error"].get<std::string>()));
    }
  }
  run.finish(result);
  add_host_usage(result);
  files.write(kResultFile, [&](std::ostream& out) { out << result_text(result); });
  files.commit();

  if (options.json) print_output(result_text(result));
  const bool has_hazards = options.check && result["check"]["hazards"] != 0;
  show("\n" + entry_text("In all", time_text(result["total_ms"]) + " of simulated time") +
       (options.check ? entry_text("Check", has_hazards ? "HAZARDS FOUND" : "no hazards") : "") +
       entry_text("Files", files.listing()));
  return has_hazards && status == ExitStatus::kDone ? ExitStatus::kFaulted : status;
}

}  // namespace vp_npu
