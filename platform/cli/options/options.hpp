// The command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/workload/configuration.hpp"
#include "platform/tensors/tensor_selection.hpp"
#include "traces/timeline/trace_window.hpp"

namespace vp_npu {

enum class Subcommand : std::uint8_t {
  kRun,
  kCompile,
  kExec,
  kScenario,
  kSweep,
  kDiff,
  kCompare,
  kDram,
  kDisassemble,
  kAssemble,
  kList,
  kSchema,
  kContract,
  kHelp,
  kVersion
};

enum class LogLevel : std::uint8_t { kError, kWarning, kInfo, kDebug };

// The reference of `compare`: a folder of dumps, or what differs in a second configuration.
struct Against {
  std::string path;  // dumps or a workload
  std::string model;
  std::string hardware;
  Settings settings;
};

// Of a sweep's points, those whose number leaves this remainder.
struct Share {
  std::size_t index, count;
};

struct Options {
  Subcommand subcommand = Subcommand::kRun;
  std::filesystem::path operand;  // the file or folder after the subcommand
  std::filesystem::path second_operand;
  ConfigurationRequest request;
  std::filesystem::path model;
  std::filesystem::path draft;
  std::filesystem::path adapter;
  std::filesystem::path tokenizer;
  std::vector<std::string> prompts;  // one for each sequence, as the ids
  std::vector<std::vector<std::int64_t>> prompt_ids;
  std::string prompt_ids_source = "--prompt-ids";  // `compare` takes them from its reference
  std::filesystem::path score;
  std::vector<std::filesystem::path> audio;   // one for each stream
  std::vector<std::filesystem::path> inputs;  // one for each input tensor of a graph
  std::filesystem::path transfers;
  std::int64_t top_k = 0;
  std::optional<TensorSelection> dump;
  Against against;
  std::optional<double> tolerance;
  std::filesystem::path out;
  bool approximates = false;
  bool chat = false;
  bool uses_slurm = false;
  bool emits_graph = false;
  bool json = false;
  bool check = false;
  bool fast = false;
  bool strict = false;
  bool vcd = true;
  bool perfetto = true;
  TraceWindow window;
  std::optional<std::int64_t> unrolled_layer;
  std::string role;
  std::int64_t jobs = 0;  // 0 for all cores
  std::optional<Share> share;
  LogLevel log_level = LogLevel::kInfo;

  bool reads_text() const { return !prompts.empty() || !score.empty(); }
  bool has_input() const {
    return reads_text() || !prompt_ids.empty() || !audio.empty() || !inputs.empty();
  }
};

// `arguments` are without the program's name. Throws InputError.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace vp_npu
