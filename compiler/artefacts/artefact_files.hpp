// The files that a compilation leaves, and that a later run takes up again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include "compiler/artefacts/ready_context.hpp"
#include "compiler/emit/context_file.hpp"
#include "models/arch/output/whole_file.hpp"

namespace vp_npu {

// Creates the file of that name, fills it, and returns where it can be read.
using FileWriter =
    std::function<std::filesystem::path(const std::string& name, const FileFiller& fill)>;

struct ArtefactChoice {
  bool weights = false;   // if there are any
  std::string tokenizer;  // the text of its file, or empty
  std::optional<std::int64_t> unrolled_layer;
};

// Others use the names of the context and weights files too. Throws InputError if `file` is there
// and its folder holds no context of ours; `elsewhere` says how to write to another one.
void check_replaceable(const std::filesystem::path& file, const std::string& elsewhere);

// Of a context that was just compiled. The context file comes last.
void write_artefacts(const ReadyContext& ready, const CostModel& costs,
                     const ArtefactChoice& choice, const FileWriter& write);

// The configuration that `folder` holds, with the request on top.
Configuration stored_configuration(const StoredContext& stored, const std::filesystem::path& folder,
                                   ConfigurationRequest request, const Catalogue& catalogue);

// Throws InputError if `wanted` changes what was compiled in, or does not fit its hardware.
ReadyContext reuse_context(const StoredContext& stored, const std::filesystem::path& folder,
                           const Configuration& compiled, Configuration wanted);

}  // namespace vp_npu
