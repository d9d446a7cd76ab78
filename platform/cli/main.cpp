#include <cstdlib>
#include <new>
#include <systemc>

#include "models/arch/output/output_error.hpp"
#include "models/plugin/loader.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/interruption.hpp"
#include "platform/cli/subcommands.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

// The build tree links the workloads next to the program; an installation has them under share/.
fs::path shipped_workloads() {
  std::error_code error;
  const fs::path folder = fs::read_symlink("/proc/self/exe", error).parent_path();
  for (const char* relative : {VP_NPU_INSTALLED_WORKLOADS, "workloads"}) {
    if (fs::is_directory(folder / relative / "hardware", error))
      return fs::canonical(folder / relative);
  }
  return {};
}

ExitStatus dispatch(const Options& options) {
  switch (options.subcommand) {
    case Subcommand::kRun:
    case Subcommand::kCompile:
      return run_workload(options);
    case Subcommand::kExec:
      return exec_context(options);
    case Subcommand::kScenario:
      return run_scenario(options);
    case Subcommand::kSweep:
      return run_sweep(options);
    case Subcommand::kDiff:
      diff_results(options);
      break;
    case Subcommand::kCompare:
      return compare_runs(options);
    case Subcommand::kContract:
      return check_contracts(options);
    case Subcommand::kDram:
      drive_dram(options);
      break;
    case Subcommand::kDisassemble:
      disassemble_file(options);
      break;
    case Subcommand::kAssemble:
      assemble_file(options);
      break;
    case Subcommand::kList:
      list_choices(options);
      break;
    case Subcommand::kSchema:
      print_schema(options);
      break;
    case Subcommand::kHelp:
      print_output(help_text());
      break;
    case Subcommand::kVersion:
      print_output("vp_npu " VP_NPU_VERSION "\n");
      break;
  }
  return ExitStatus::kDone;
}

ExitStatus run_program(const std::vector<std::string>& arguments) {
  Options options;
  try {
    options = parse_options(arguments);
    options.request.shipped = shipped_workloads();
    options.request.load_plugin = plugin_catalogue;
    return dispatch(options);
  } catch (const sc_core::sc_report& report) {
    log_line({}, LogLevel::kError, report.what());
    return ExitStatus::kFaulted;
  } catch (const OutputError& error) {
    log_output_error(options, error);
  } catch (const std::bad_alloc&) {
    log_line({}, LogLevel::kError,
             "this computer is out of memory; try a smaller model, or a run without weights");
  } catch (const std::exception& error) {
    log_line({}, LogLevel::kError, error.what());
  }
  return ExitStatus::kBadInput;
}

}  // namespace
}  // namespace vp_npu

int sc_main(int argc, char** argv) {
  return static_cast<int>(vp_npu::run_program({argv + 1, argv + argc}));
}

// Stands in for SystemC's own, whose banner would open every run's messages.
int main(int argc, char** argv) {
  vp_npu::reserve_standard_streams();
  vp_npu::handle_signals();
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  return sc_core::sc_elab_and_sim(argc, argv);
}
