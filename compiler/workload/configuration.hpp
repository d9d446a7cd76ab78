// From the command line's choices to a checked workload and the hardware that runs it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/workload/workload.hpp"
#include "models/arch/config/plugin_list.hpp"
#include "models/arch/config/settings.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

// What a checkpoint says of its model.
struct ModelRequest {
  std::string path;
  std::string name;
  Settings settings;
};

struct ConfigurationRequest {
  std::string workload;               // a file, or the name of a shipped workload
  std::string hardware;               // a file, the name of a preset, or empty
  std::vector<std::string> settings;  // each KEY=VALUE of --set, in order
  Settings input;                     // what follows from the prompt or the text to score
  std::filesystem::path shipped;      // the workloads folder; presets are in its hardware/
  std::optional<ModelRequest> model;
  bool has_checkpoint = false;                // weights will come from a file
  std::optional<std::int64_t> scored_tokens;  // the length of the text to score
  // Unless a key says otherwise, for a model without a workload:
  std::int64_t usual_prompt_tokens = 512;
  std::int64_t usual_new_tokens = 128;
  PluginLoader load_plugin;           // without one, hardware that names a plug-in is refused
  Settings implied;                   // by the input too, but only for keys that nothing else gives
  std::optional<ModelRequest> draft;  // instead of the workload's draft section
  bool has_draft_checkpoint = false;
  bool overrides_files_quietly = false;  // without a notice
};

struct Configuration {
  Workload workload;
  Hardware hardware;
  std::vector<std::string> notices;  // what was assumed or overridden
  // JSON text with every key resolved, nested as in the files.
  std::string resolved_workload;
  std::string resolved_hardware;
  Settings settings;  // the workload's again, each with the layer that gave it
};

// Whether the workload's file has a graph. A pipe is left unread, and counts as none.
bool names_graph(const ConfigurationRequest& request);

// Later wins: the default hardware, the workload's memory section, `model` and `hardware`,
// `settings`, `input`. With a model the workload is optional. All three functions throw InputError.
Configuration load_configuration(const ConfigurationRequest& request, const Catalogue& catalogue);

// The workload is given as text, and `name` stands for its file. With an empty `request.shipped`
// the default hardware is `default_hardware(catalogue)`.
Configuration parse_configuration(const std::string& text, const std::string& name,
                                  const ConfigurationRequest& request, const Catalogue& catalogue);

// A resolved pair that was stored in `source_file`, with the request's hardware, settings and
// prompt on top. `catalogue` must have the stored models: the stored plug-ins are not loaded.
Configuration reload_configuration(const std::string& resolved_workload,
                                   const std::string& resolved_hardware,
                                   const std::string& source_file,
                                   const ConfigurationRequest& request, const Catalogue& catalogue);

}  // namespace vp_npu
