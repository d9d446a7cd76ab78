#include "platform/cli/options/option_table.hpp"

#include <fmt/core.h>

namespace vp_npu {

const std::vector<SubcommandInfo>& subcommand_table() {
  static const std::vector<SubcommandInfo> table{
      {Subcommand::kRun, "run", "", "compile a workload and simulate it; the default"},
      {Subcommand::kCompile, "compile", "", "write the streams, plans and estimate only"},
      {Subcommand::kExec, "exec", "DIR", "simulate what `compile` wrote into DIR"},
      {Subcommand::kScenario, "scenario", "FILE",
       "drive the device step by step: loads, turns, batches"},
      {Subcommand::kSweep, "sweep", "FILE", "simulate many designs, and find the best"},
      {Subcommand::kDiff, "diff", "A B", "set two results side by side"},
      {Subcommand::kCompare, "compare", "[DIR DIR]",
       "find the first tensor that differs from a reference"},
      {Subcommand::kDram, "dram", "", "time a list of transfers on the DRAM model alone"},
      {Subcommand::kDisassemble, "disasm", "FILE", "print a command stream as assembly"},
      {Subcommand::kAssemble, "asm", "FILE", "turn assembly into a command stream"},
      {Subcommand::kList, "list", "", "show workloads, presets, component models and parameters"},
      {Subcommand::kSchema, "schema", "KIND",
       "print the JSON Schema of a workload, hardware or sweep file"},
      {Subcommand::kContract, "contract", "",
       "test the chosen component models against their roles"}};
  return table;
}

const std::vector<OptionInfo>& option_table() {
  using S = Subcommand;
  static const std::vector<S> compilers{S::kRun, S::kCompile};
  static const std::vector<S> simulators{S::kRun, S::kExec};
  static const std::vector<S> both{S::kRun, S::kCompile, S::kExec};
  static const std::vector<S> modellers{S::kRun, S::kCompile, S::kCompare};
  static const std::vector<S> all{S::kRun, S::kCompile, S::kExec, S::kCompare};
  static const std::vector<S> choosers{S::kRun,   S::kCompile,  S::kExec,     S::kCompare,
                                       S::kList,  S::kContract, S::kScenario, S::kDram,
                                       S::kSweep, S::kSchema};
  static const std::vector<S> tracers{S::kRun, S::kExec, S::kScenario};
  static const std::vector<S> reporters{S::kRun,      S::kCompile, S::kExec,  S::kCompare,
                                        S::kScenario, S::kDram,    S::kSweep, S::kDiff};
  static const std::vector<S> dumpers{S::kRun, S::kExec, S::kCompare};
  static const std::vector<S> compare{S::kCompare};
  static const std::vector<S> writers{S::kRun,         S::kCompile,  S::kExec,
                                      S::kDisassemble, S::kAssemble, S::kScenario,
                                      S::kDram,        S::kSweep,    S::kDiff};
  static const std::vector<OptionInfo> table{
      {"workload", "FILE", modellers, "a workload file, or the name of a shipped one"},
      {"model", "PATH", modellers, "a Hugging Face folder or config.json, or a GGUF file"},
      {"draft", "PATH", compilers, "a smaller model that proposes tokens: speculative decoding"},
      {"adapter", "PATH", modellers, "a PEFT LoRA adapter for the model"},
      {"approximate", "", compilers, "time a model of an unknown type as the nearest known one"},
      {"hardware", "NAME|FILE", choosers, "a preset or a hardware file; mobile by default"},
      {"set", "KEY=VALUE", choosers, "change a workload key or hardware.KEY; repeatable"},
      {"prompt", "TEXT", all, "the text to continue; repeat it for a batch"},
      {"chat", "", all, "make the prompt a user's turn, in the model's own format"},
      {"prompt-ids", "LIST", all, "the prompt as token ids, such as 1,15043,3186; repeatable too"},
      {"audio", "FILE", both, "the speech to transcribe; repeat it for a batch"},
      {"input", "FILE", simulators, "a graph's input tensor as .npy; repeat it for several"},
      {"score", "FILE", both, "measure the perplexity of a text"},
      {"tokenizer", "PATH", all, "a tokenizer.json or GGUF file; the model's by default"},
      {"top-k", "N", simulators, "report the N largest logits of each step"},
      {"dump", "WHICH", dumpers, "write tensors, such as step=1,layer=0,k_cache or all"},
      {"against", "DIR|FILE", compare, "compare with these dumps, or with this workload"},
      {"against-set", "K=V", compare, "compare with a run that has this key changed; repeatable"},
      {"against-model", "PATH", compare, "compare with a run of this model"},
      {"against-hardware", "HW", compare, "compare with a run on this hardware"},
      {"tolerance", "X", compare, "the relative error that a row may have; 0.05 by default"},
      {"out", "DIR", writers, "out/<workload name> by default; asm and disasm take a file"},
      {"json", "", reporters, "print the result as JSON instead of the summary"},
      {"trace", "FORMATS", tracers, "vcd, perfetto, both (vcd,perfetto: the default) or none"},
      {"trace-window", "WHERE", tracers, "such as phase=decode,token=5,layer=2 or time=10-12 (ms)"},
      {"check", "", tracers, "look for hazards and reads of unwritten bytes"},
      {"fast",
       "",
       {S::kRun, S::kExec, S::kSweep},
       "simulate samples of a timing run, and extrapolate"},
      {"jobs", "N", {S::kSweep}, "points at a time; by default one for each core"},
      {"launcher", "WHERE", {S::kSweep}, "local (the default), or slurm for a job array"},
      {"share",
       "I/N",
       {S::kSweep},
       "only run every Nth point from I on, as a job array's task does"},
      {"strict", "", simulators, "exit with 3 if a constraint is missed"},
      {"unroll", "layer=N", compilers, "add that layer, tile by tile, to static_timeline.json"},
      {"emit-graph", "", {S::kCompile}, "also write the model as graph.json, a workload to edit"},
      {"transfers",
       "FILE",
       {S::kDram},
       "CSV with the header op,address,run_bytes,stride_bytes,rows"},
      {"role", "ROLE", {S::kContract}, "test only this role, such as mac"},
      {"log-level", "LEVEL", {}, "error, warning, info (the default) or debug"},
      {"help", "", {}, "show this text"},
      {"version", "", {}, "show the version"}};
  return table;
}

std::string help_text() {
  std::string text =
      "usage: vp_npu [COMMAND] [OPTIONS]\n\n"
      "Simulates a mobile NPU. Try: vp_npu --workload llama.json\n\ncommands:\n";
  for (const SubcommandInfo& info : subcommand_table()) {
    text += fmt::format("  {:<24}{}\n", info.name + " " + info.operand, info.help);
  }
  text += "\noptions:\n";
  for (const OptionInfo& info : option_table()) {
    text += fmt::format("  --{:<22}{}\n", info.name + " " + info.value, info.help);
  }
  return text +
         "\nexit status: 0 done, 1 a fault, hazard or difference, 2 bad input or usage, 3 a missed "
         "constraint\n";
}

}  // namespace vp_npu
