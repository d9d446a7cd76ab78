// What each subcommand does. Bad input is an InputError.
#pragma once

#include <cstdint>

#include "platform/cli/options/options.hpp"

namespace vp_npu {

enum class ExitStatus : std::uint8_t { kDone, kFaulted, kBadInput, kConstraintMissed };

// `run`, and `compile`, which stops before the simulation.
ExitStatus run_workload(const Options& options);
ExitStatus exec_context(const Options& options);
ExitStatus run_scenario(const Options& options);
ExitStatus run_sweep(const Options& options);
void diff_results(const Options& options);
ExitStatus compare_runs(const Options& options);
ExitStatus check_contracts(const Options& options);

void drive_dram(const Options& options);
void disassemble_file(const Options& options);
void assemble_file(const Options& options);
void list_choices(const Options& options);
void print_schema(const Options& options);

}  // namespace vp_npu
