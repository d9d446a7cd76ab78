// The command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/workload/configuration.hpp"
#include "traces/timeline/trace_window.hpp"

namespace vp_npu {

enum class Subcommand : std::uint8_t {
  kRun,
  kCompile,
  kExec,
  kDisassemble,
  kAssemble,
  kList,
  kHelp,
  kVersion
};

enum class LogLevel : std::uint8_t { kError, kWarning, kInfo, kDebug };

struct Options {
  Subcommand subcommand = Subcommand::kRun;
  std::filesystem::path operand;  // the file or folder after the subcommand
  ConfigurationRequest request;
  std::vector<std::int64_t> prompt_ids;
  std::filesystem::path out;
  bool json = false;
  bool check = false;
  bool strict = false;
  bool vcd = true;
  bool perfetto = true;
  TraceWindow window;
  std::optional<std::int64_t> unrolled_layer;
  LogLevel log_level = LogLevel::kInfo;
};

// `arguments` are without the program's name. Throws InputError.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace vp_npu
