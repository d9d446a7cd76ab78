// A model as people download it: a Hugging Face folder, its config.json alone, or a GGUF file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/weights/weight_source.hpp"
#include "compiler/workload/speech.hpp"
#include "models/arch/config/settings.hpp"

namespace vp_npu {

struct Checkpoint {
  std::string name;   // the folder's or the file's, without its extension
  Settings settings;  // the workload keys that describe it; each origin is the checkpoint's own key
  std::vector<std::uint32_t> stop_tokens;
  Notices notices;
  // Empty for a config.json alone. It keeps the files mapped, and throws InputError if asked for a
  // row that they do not hold.
  WeightSource weights;
  std::optional<SpeechTokens> speech_tokens;
  std::vector<std::uint32_t> special_tokens;  // for the caller to add, from the tokenizer
  std::filesystem::path path;  // if a graph may ask for its tensors by their stored names
};

// Checks every tensor that the model needs. With `approximates`, a model_type that is not known
// gives model.approximation, the shape that its usual keys describe, and no weights. Throws
// InputError.
Checkpoint open_checkpoint(const std::filesystem::path& path, bool approximates = false);

// Adds a LoRA adapter of PEFT: model.lora.rank and model.lora.targets and, if the checkpoint has
// weights, the rows of Adapter::weights. Throws InputError.
void attach_adapter(Checkpoint& checkpoint, const std::filesystem::path& path);

// What a model in that folder is called.
std::string name_of_folder(const std::filesystem::path& folder);

// A GGUF file holds its tokenizer. Any other file has it in its folder.
inline std::filesystem::path tokenizer_place(const std::filesystem::path& model) {
  const bool is_part = model.extension() == ".json" || model.extension() == ".safetensors";
  return is_part ? std::filesystem::absolute(model).parent_path() : model;
}

}  // namespace vp_npu
