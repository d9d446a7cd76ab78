// The static compiler, which needs no SystemC. Link vp_npu::compiler.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "include/vp_npu/hardware.hpp"

namespace vp_npu {

// The first four are as the options of `vp_npu compile`. A workload or a model must be given.
struct CompileOptions {
  std::string workload;               // a file, or the name of a shipped one
  std::string model;                  // a Hugging Face folder or config.json, or a GGUF file
  std::string hardware;               // a preset or a file that chooses built-in models
  std::vector<std::string> settings;  // each KEY=VALUE, such as "hardware.mac.rows=32"
  std::string tokenizer_json;         // to store with the streams, from Tokenizer::saved()
};

// Writes the artefacts of `vp_npu compile`, and returns the notices. Throws InputError, and then
// the folder is as it was.
std::vector<std::string> compile_to_folder(const CompileOptions& options,
                                           const std::filesystem::path& folder);

// For this hardware, whatever the options say. It may have models of a plug-in or a Registry.
std::vector<std::string> compile_to_folder(const CompileOptions& options,
                                           const HardwareDescription& hardware,
                                           const std::filesystem::path& folder);

}  // namespace vp_npu
