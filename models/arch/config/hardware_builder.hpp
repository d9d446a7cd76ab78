// A hardware description, built up from files and settings. Failures are InputErrors.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/arch/config/layered_settings.hpp"
#include "models/arch/config/plugin_list.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

class HardwareBuilder {
 public:
  // Starts as `default_hardware(catalogue)`. `presets` is the folder in which names are looked up.
  HardwareBuilder(Catalogue catalogue, std::filesystem::path presets, Notices& notices,
                  PluginLoader load_plugin = {});

  // A file or a preset, after the files that it extends.
  void apply_file(const std::string& name, Layer layer);

  // The content of one file, which names the hardware.
  void apply_description(const Settings& settings, const std::string& source);

  // A description that the program stored. It loads no plug-in, so their models must be known.
  void apply_stored(Settings settings, const std::string& source);

  // Settings that are given together: their order does not matter to a model and its parameters.
  void apply(const Settings& settings);

  LayeredSettings& given() { return given_; }
  const Catalogue& catalogue() const { return catalogue_; }

  // The keys that the chosen models have.
  std::vector<std::string> keys() const;

  Hardware build() const;

 private:
  std::vector<std::string> model_names(Role role) const;
  void note_missing_formulas(const ModelInfo& model) const;
  void choose_model(Role role, const Setting& setting);
  void change_device(Setting setting);
  void put_parameter(const Setting& setting);
  const ModelInfo& model_of(Role role) const;
  std::vector<Parameter> parameters() const;
  ParameterValue resolve(const Parameter& parameter, Origins& origins) const;

  Catalogue catalogue_;  // grows with each plug-in
  PluginLoader load_plugin_;
  Notices& notices_;
  std::filesystem::path presets_;
  LayeredSettings given_;
  std::string name_ = "default";
  std::string source_ = "default hardware";  // the file that answers for keys left out
};

// Every key of `hardware`, as the JSON text of a hardware file.
std::string json_text(const Hardware& hardware);

}  // namespace vp_npu
