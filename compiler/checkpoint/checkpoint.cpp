#include "compiler/checkpoint/checkpoint.hpp"

#include "compiler/checkpoint/adapter.hpp"
#include "compiler/checkpoint/gguf_model.hpp"
#include "compiler/checkpoint/hf_config.hpp"
#include "compiler/checkpoint/hf_whisper.hpp"
#include "compiler/checkpoint/other_formats.hpp"
#include "compiler/checkpoint/safetensors.hpp"
#include "compiler/checkpoint/tensor_binding.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kConfigName = "config.json";

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

Checkpoint checkpoint_of(const std::string& name, const ModelDescription& model) {
  return {name, model.settings, model.stop_tokens, model.notices, {}, model.speech_tokens};
}

Checkpoint checkpoint_of(const std::string& name, ModelDescription& model, const TensorTable& table,
                         const TensorNames& names) {
  BoundTensors tensors = bind_tensors(model, table, names);
  Checkpoint checkpoint = checkpoint_of(name, model);
  checkpoint.weights = read_rows(std::move(tensors), model.rope_divisors, table.source);
  return checkpoint;
}

Checkpoint open_gguf(const fs::path& path) {
  const GgufFile file(path);
  const TensorTable table = gguf_tensors(file);
  ModelDescription model = describe_gguf_model(file, table);
  return checkpoint_of(path.stem().string(), model, table, gguf_tensor_names(model, table));
}

Checkpoint open_config(const fs::path& path, bool approximates) {
  const std::string name =
      path.filename() == kConfigName ? name_of_folder(folder_of(path)) : path.stem().string();
  return checkpoint_of(name, describe_hf_model(ConfigSection::read(path), approximates));
}

void prefer_generation_config(ModelDescription& model, const fs::path& folder) {
  const fs::path path = folder / "generation_config.json";
  if (model.is_whisper())
    add_speech_tokens(model, ConfigSection::read(is_file(path) ? path : folder / kConfigName));
  if (!is_file(path)) return;
  const std::vector<double> ids = ConfigSection::read(path).numbers("eos_token_id");
  if (!ids.empty()) model.stop_tokens.clear();
  add_stop_tokens(model, ids);
}

Checkpoint open_folder(const fs::path& folder, bool approximates) {
  if (!is_file(folder / kConfigName)) {
    if (is_file(folder / kAdapterConfigName)) {
      throw InputError({folder.string()}, "the folder holds an adapter, not a whole model",
                       "give its base model, and this folder as --adapter");
    }
    refuse_other_weights(folder);
    std::error_code ignored;
    throw InputError({folder.string()}, "the folder has no config.json",
                     fs::is_directory(folder / "snapshots", ignored)
                         ? "give one of the folders in its snapshots folder"
                         : kUseCheckpoint);
  }
  ModelDescription model =
      describe_hf_model(ConfigSection::read(folder / kConfigName), approximates);
  if (model.has("model.approximation")) return checkpoint_of(name_of_folder(folder), model);
  prefer_generation_config(model, folder);
  if (const std::optional<TensorTable> table = read_safetensors(folder)) {
    return checkpoint_of(name_of_folder(folder), model, *table, hf_tensor_names(model, *table));
  }
  refuse_other_weights(folder);
  model.notices.push_back(folder.string() +
                          ": the folder has no weights, so only its config.json is used");
  return checkpoint_of(name_of_folder(folder), model);
}

// By its name, or by an opening brace in UTF-8 or UTF-16.
bool looks_like_json(const fs::path& path) {
  constexpr std::size_t kEnoughBytes = 4096;
  const MappedFile file(path);
  const std::size_t start =
      file.text()
          .substr(0, kEnoughBytes)
          .find_first_not_of(std::string_view("\xEF\xBB\xBF\xFE\xFF\0 \t\r\n", 10));
  return same_word(path.extension().string(), ".json") ||
         (start != std::string::npos && file.text()[start] == '{');
}

}  // namespace

std::string name_of_folder(const fs::path& folder) {
  std::error_code ignored;
  const fs::path whole = (fs::absolute(folder, ignored) / "").lexically_normal().parent_path();
  // The hub's cache keeps a model in models--ORGANISATION--NAME/snapshots/HASH.
  const std::string repository = whole.parent_path().parent_path().filename().string();
  if (whole.parent_path().filename() == "snapshots" && starts_with(repository, "models--")) {
    return repository.substr(repository.rfind("--") + 2);
  }
  return whole.filename().string();
}

Checkpoint open_checkpoint(const fs::path& path, bool approximates) {
  std::error_code cause;
  const fs::file_status status = fs::status(path, cause);
  if (fs::is_directory(status)) return open_folder(path, approximates);
  if (status.type() == fs::file_type::not_found) {
    throw InputError({path.string()}, "there is no such file or folder",
                     std::string(kUseCheckpoint) + "; a model on the hub must be downloaded first");
  }
  if (is_gguf_file(path)) return open_gguf(path);
  refuse_placeholder(path);
  if (path.extension() == ".gguf") return open_gguf(path);
  if (path.extension() == ".safetensors" || path.filename() == kShardIndexName) {
    return open_folder(folder_of(path), approximates);
  }
  refuse_other_format(path);
  if (looks_like_json(path)) return open_config(path, approximates);
  throw InputError({path.string()}, "this is not a model in a known format", kUseCheckpoint);
}

void attach_adapter(Checkpoint& checkpoint, const fs::path& path) {
  const Adapter adapter = read_adapter(path, checkpoint.settings, checkpoint.weights != nullptr);
  const std::string targets = json_list(adapter.targets);
  checkpoint.settings.push_back(
      {"model.lora.rank", adapter.rank, adapter.rank_origin, Layer::kModel});
  checkpoint.settings.push_back(
      {"model.lora.targets", std::nullopt, adapter.targets_origin, Layer::kModel, targets});
  if (!checkpoint.weights) return;
  checkpoint.weights = [base = checkpoint.weights, added = adapter.weights](const WeightRow& which,
                                                                            float* values) {
    (is_adapter_tensor(which.name) ? added : base)(which, values);
  };
}

}  // namespace vp_npu
