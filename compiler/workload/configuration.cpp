#include "compiler/workload/configuration.hpp"

#include <algorithm>

#include "compiler/workload/draft_section.hpp"
#include "compiler/workload/memory_section.hpp"
#include "compiler/workload/model_request.hpp"
#include "compiler/workload/named_plugins.hpp"
#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_reader.hpp"
#include "models/arch/config/shipped.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr const char* kDefaultPreset = "mobile";
constexpr const char* kHardwarePrefix = "hardware.";

// Lays a request over a workload, in the order of precedence.
class Layering {
 public:
  Layering(const std::string& source, const ConfigurationRequest& request,
           const Catalogue& catalogue)
      : source_(source),
        request_(request),
        values_(source, notices_),
        draft_(source, notices_),
        hardware_(with_set_plugins(request, catalogue), presets_folder(request.shipped), notices_,
                  request.load_plugin) {
    if (!request.overrides_files_quietly) return;
    for (LayeredSettings* given : {&values_.given(), &draft_.given(), &hardware_.given()})
      given->override_files_quietly();
  }

  HardwareBuilder& hardware() { return hardware_; }

  Configuration finish(const Settings& workload) {
    apply(request_.model ? with_model(workload, request_, notices_) : workload);
    if (request_.draft) draft_.put(*request_.draft);
    if (!request_.hardware.empty()) hardware_.apply_file(request_.hardware, Layer::kHardwareFile);
    apply(command_line());
    assume_speech_prompt(values_);
    if (request_.model) assume_for_model(request_, values_);
    for (const Setting& setting : request_.implied) {
      if (!values_.has(setting.key)) values_.put(setting);
    }
    values_.assume("name", name_of_file());
    values_.complete();
    if (request_.scored_tokens) fit_scored_window(*request_.scored_tokens, values_);

    Configuration configuration;
    configuration.workload = read_workload(values_, request_.has_checkpoint);
    configuration.workload.speculation =
        draft_.read(values_, configuration.workload, request_.has_draft_checkpoint);
    apply_bandwidth(values_, hardware_, notices_);
    configuration.hardware = hardware_.build();
    configuration.hardware.moves_data = configuration.workload.has_weights;
    settle_cores(configuration.hardware, values_, configuration.workload);
    settle_memory_section(configuration.hardware, values_);

    Settings resolved = values_.resolved();
    for (const Setting& setting : draft_.resolved()) resolved.push_back(setting);
    configuration.resolved_workload = json_text(resolved);
    for (Setting& setting : resolved) {
      if (const std::optional<Setting> alias = as_hardware_setting(setting)) {
        setting.origin = configuration.hardware.origins.at(alias->key);
        if (setting.origin.key == setting.key) setting.layer = Layer::kWorkload;
      }
      configuration.workload.origins[setting.key] = setting.origin;
    }
    configuration.settings = resolved;
    configuration.resolved_hardware = json_text(configuration.hardware);
    configuration.notices = notices_;
    return configuration;
  }

 private:
  // "llama-3.2-1b" has no extension, whatever `stem` makes of it.
  std::string name_of_file() const {
    const std::filesystem::path file(source_);
    const bool has_extension = file.extension().string().find_first_of("0123456789") != 1;
    return (has_extension ? file.stem() : file.filename()).string();
  }

  Settings command_line() const {
    Settings settings;
    for (const std::string& assignment : request_.settings) {
      for (Setting& setting : parse_assignment(assignment)) settings.push_back(std::move(setting));
    }
    settings.insert(settings.end(), request_.input.begin(), request_.input.end());
    return settings;
  }

  void apply(const Settings& settings) {
    std::vector<std::string> hardware_keys = hardware_.keys();
    for (std::string& key : hardware_keys) key.insert(0, kHardwarePrefix);

    Settings for_hardware;
    for (const Setting& setting : settings) {
      const bool from_set = setting.layer == Layer::kCommandLine;
      if (const std::optional<Setting> alias = as_hardware_setting(setting)) {
        if (from_set || !setting.is_null()) for_hardware.push_back(*alias);
      } else if (DraftSection::holds(setting.key)) {
        draft_.put(setting);
      } else if (!starts_with(setting.key + ".", kHardwarePrefix)) {
        values_.put(setting, from_set ? hardware_keys : std::vector<std::string>());
      } else if (from_set && setting.key != "hardware") {
        for_hardware.push_back(setting);
        for_hardware.back().key.erase(0, std::string(kHardwarePrefix).size());
      } else {
        throw InputError(setting.origin, "this is not a workload key",
                         "use --hardware FILE, or --set hardware.KEY=VALUE");
      }
    }
    hardware_.apply(for_hardware);
  }

  std::string source_;
  const ConfigurationRequest& request_;
  Notices notices_;
  WorkloadValues values_;
  DraftSection draft_;
  HardwareBuilder hardware_;
};

std::filesystem::path workload_file(const ConfigurationRequest& request) {
  return find_file(request.workload, {}, request.shipped,
                   {"--workload", printable(request.workload)});
}

Configuration on_default_hardware(const Settings& workload, const std::string& source,
                                  const ConfigurationRequest& request, const Catalogue& catalogue) {
  Layering layering(source, request, catalogue);
  if (!request.shipped.empty()) layering.hardware().apply_file(kDefaultPreset, Layer::kDefault);
  return layering.finish(workload);
}

}  // namespace

bool names_graph(const ConfigurationRequest& request) {
  if (request.workload.empty()) return false;
  const std::filesystem::path file = workload_file(request);
  std::error_code unreachable;
  return !std::filesystem::is_other(file, unreachable) &&
         holds_graph(read_settings(file, Layer::kWorkload));
}

Configuration load_configuration(const ConfigurationRequest& request, const Catalogue& catalogue) {
  if (request.workload.empty()) {
    if (request.model) return on_default_hardware({}, request.model->path, request, catalogue);
    throw InputError({}, "no workload is given",
                     "use --workload FILE or --model PATH; `vp_npu list` shows some workloads");
  }
  const std::filesystem::path file = workload_file(request);
  return on_default_hardware(read_settings(file, Layer::kWorkload), file.string(), request,
                             catalogue);
}

Configuration parse_configuration(const std::string& text, const std::string& name,
                                  const ConfigurationRequest& request, const Catalogue& catalogue) {
  return on_default_hardware(parse_settings(text, name, Layer::kWorkload), name, request,
                             catalogue);
}

Configuration reload_configuration(const std::string& resolved_workload,
                                   const std::string& resolved_hardware,
                                   const std::string& source_file,
                                   const ConfigurationRequest& request,
                                   const Catalogue& catalogue) {
  Layering layering(source_file, request, catalogue);
  layering.hardware().apply_stored(parse_settings(resolved_hardware, source_file, Layer::kWorkload),
                                   source_file);
  // The stored memory section only repeats the stored hardware, and less exactly.
  Settings workload = parse_settings(resolved_workload, source_file, Layer::kWorkload);
  const auto repeats_hardware = [](const Setting& setting) {
    return setting.key == kBandwidthKey || as_hardware_setting(setting);
  };
  workload.erase(std::remove_if(workload.begin(), workload.end(), repeats_hardware),
                 workload.end());
  return layering.finish(workload);
}

}  // namespace vp_npu
