// Files that people take for a checkpoint. Each is refused with what to use instead.
#pragma once

#include <filesystem>

namespace vp_npu {

inline constexpr const char* kUseCheckpoint =
    "give a Hugging Face model folder, its config.json or a GGUF file";

// Throws InputError if `path` is what a failed download leaves: a Git LFS pointer or a web page.
void refuse_placeholder(const std::filesystem::path& path);

// Throws InputError if `path` is a model in a format that is not read.
void refuse_other_format(const std::filesystem::path& path);

// For a folder without usable safetensors: throws InputError if it has weights in another form.
void refuse_other_weights(const std::filesystem::path& folder);

}  // namespace vp_npu
