#include "platform/runtime/device/model_source.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/artefacts/artefact_files.hpp"
#include "compiler/artefacts/driver_view.hpp"
#include "compiler/embedding/hardware_settings.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/builtin_files.hpp"
#include "models/arch/config/shipped.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kUsualContext = 2048;

// A name that is no file may be a shipped workload's.
bool names_workload(const fs::path& path) {
  std::error_code unreachable;
  if (!fs::exists(path, unreachable)) return !path.has_parent_path() && path.extension() != ".gguf";
  return same_word(path.extension().string(), ".json") &&
         !same_word(path.filename().string(), "config.json");
}

Origin context_origin(const ModelConfig& config) {
  return {config.model_path, "n_ctx", std::to_string(config.n_ctx)};
}

// 0 leaves it to the workload.
std::int64_t context_of(const ModelConfig& config, const Checkpoint& checkpoint) {
  std::int64_t most = kMaxDimension;
  for (const Setting& setting : checkpoint.settings) {
    if (setting.key == "model.max_positions" && setting.value)
      most = std::get<std::int64_t>(*setting.value);
  }
  if (config.n_ctx == 0) return checkpoint.settings.empty() ? 0 : std::min(most, kUsualContext);
  if (config.n_ctx >= 2 && config.n_ctx <= most) return config.n_ctx;
  throw InputError(context_origin(config), "the model cannot have this context",
                   fmt::format("use 2 to {}", most));
}

bool gives(const ModelConfig& config, const std::string& key) {
  return std::any_of(config.settings.begin(), config.settings.end(),
                     [&](const std::string& setting) { return starts_with(setting, key + "="); });
}

void set_unless_given(ConfigurationRequest& request, const std::string& key, std::int64_t value,
                      const ModelConfig& config) {
  if (gives(config, key)) return;
  request.input.push_back({key, value, {"n_ctx", key, json_text(value)}, Layer::kCommandLine});
}

// It is no news that the device's hardware and n_ctx replace what files say.
ConfigurationRequest request_on(const Hardware& hardware, const ModelConfig& config) {
  ConfigurationRequest request{"", "", config.settings, hardware_settings(hardware)};
  request.overrides_files_quietly = true;
  return request;
}

void note_unused_sampling(OpenedModel& model) {
  if (model.workload().sampling.is_greedy()) return;
  model.ready.configuration.notices.emplace_back(
      "decode.sampling does not apply: each request has its own sampling");
}

void check_device_runs(const Workload& workload, const ModelConfig& config, const char* remedy) {
  if (!workload.has_tokens) {
    throw InputError({config.model_path},
                     "GEMMs or a graph without tokens are no model for a device", remedy);
  }
  check_driver_runs_alone(workload);
}

void compile_model(OpenedModel& model, const DescribedHardware& described, bool has_gpu,
                   bool prefers_sram) {
  const ModelConfig& config = model.config;
  const Checkpoint& checkpoint = model.checkpoint.value();
  const bool is_workload = checkpoint.settings.empty();
  ConfigurationRequest request = request_on(described.hardware, config);
  request.shipped = kBuiltinFolder;
  if (is_workload) request.workload = config.model_path;
  if (prefers_sram) request.settings.emplace_back("memory.kv_cache_location=sram");
  // Tiles are tuned for these lengths, and serve all others.
  if (const std::int64_t context = context_of(config, checkpoint);
      context != 0 && !checkpoint.speech_tokens) {
    const std::int64_t prompt = std::min(context / 2, request.usual_prompt_tokens);
    set_unless_given(request, "memory.context_len", context, config);
    set_unless_given(request, "prefill.max_seq_len", prompt, config);
    set_unless_given(request, "prefill.prompt_tokens", prompt, config);
    set_unless_given(request, "decode.max_new_tokens", std::min(prompt, request.usual_new_tokens),
                     config);
  }
  const std::string model_path = is_workload ? "" : config.model_path;
  Configuration configuration = configure(request, model_path, checkpoint, described.catalogue);
  check_device_runs(configuration.workload, config, "use `vp_npu --workload`");
  // Only now, or a model that the device refuses would be refused for a key that nobody gave.
  if (has_gpu) {
    request.implied = parse_assignment("model.gpu_layers=0");
    configuration = configure(request, model_path, checkpoint, described.catalogue);
  }
  const CostModel costs = described.cost_model(configuration.hardware);
  model.ready = compile_context(std::move(configuration), checkpoint, costs);
  note_unused_sampling(model);
}

// Returns the tokenizer's file, if there is one.
fs::path read_artefacts(OpenedModel& model, const DescribedHardware& described) {
  const ModelConfig& config = model.config;
  const fs::path folder = fs::absolute(config.model_path);
  const StoredContext stored = read_context(folder);
  const ConfigurationRequest request = request_on(described.hardware, config);
  model.ready =
      reuse_context(stored, folder, stored_configuration(stored, folder, {}, described.catalogue),
                    stored_configuration(stored, folder, request, described.catalogue));
  note_unused_sampling(model);
  check_device_runs(model.workload(), config, "use `vp_npu exec`");
  if (config.n_ctx != 0 && config.n_ctx != model.workload().context_len) {
    throw InputError(context_origin(config),
                     fmt::format("the streams have a context of {}", model.workload().context_len),
                     "leave it out, or compile them with that memory.context_len");
  }
  return stored.has_tokenizer ? folder / kTokenizerFile : fs::path();
}

void match_mode(OpenedModel& model, const Hardware& hardware) {
  if (!hardware.moves_data) {
    model.ready.write_weights = nullptr;
    model.ready.configuration.workload.has_weights = false;  // so experts are chosen by the seed
  }
  if (!hardware.moves_data || model.ready.write_weights) return;
  throw InputError({model.config.model_path},
                   "the device computes values, but there are no weights",
                   "give a model that has them, or make the device timing only");
}

}  // namespace

OpenedModel open_model(const ModelConfig& config, const DescribedHardware& described,
                       bool has_gpu) {
  if (config.model_path.empty())
    throw InputError({"model_path"}, "no model is named", "give one to set_model_config");
  for (const std::string& setting : config.settings) {
    if (!starts_with(setting, "hardware.")) continue;
    throw InputError({"settings", printable(setting)}, "a model cannot change the hardware",
                     "give it to the device's hardware description");
  }
  OpenedModel model{config};
  fs::path tokenizer;
  if (holds_context(config.model_path)) {
    tokenizer = read_artefacts(model, described);
  } else {
    const bool is_workload = names_workload(config.model_path);
    if (is_workload)
      find_file(config.model_path, {}, kBuiltinFolder,
                {"model_path", printable(config.model_path)});
    model.checkpoint =
        is_workload ? Checkpoint{} : open_checkpoint(config.model_path, config.approximate);
    compile_model(model, described, has_gpu, /*prefers_sram=*/false);
    const fs::path place = tokenizer_place(config.model_path);
    if (!is_workload && Tokenizer::exists_in(place)) tokenizer = place;
  }
  match_mode(model, described.hardware);
  const std::optional<std::int64_t> layers = model.workload().gpu_layers;
  if (layers != 0 || gives(config, "model.gpu_layers")) model.gpu_layers = layers.value_or(0);

  if (!config.tokenizer_path.empty()) tokenizer = config.tokenizer_path;
  if (!tokenizer.empty()) model.tokenizer.emplace(tokenizer);
  if (config.chat && !model.tokenizer)
    throw InputError({config.model_path}, "a chat needs a tokenizer", "give a tokenizer_path");
  model.stop_tokens = stop_tokens_of(
      model.ready,
      config.chat ? model.tokenizer->chat_stop_tokens(model.workload().model.family) : TokenIds());
  return model;
}

OpenedModel recompile(OpenedModel model, const DescribedHardware& described, bool prefers_sram) {
  compile_model(model, described, model.workload().gpu_layers.has_value(), prefers_sram);
  match_mode(model, described.hardware);
  return model;
}

}  // namespace vp_npu
