#include "platform/tensors/dump_folder.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <set>

#include "models/arch/config/format_versions.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/tensors/foreign_layouts.hpp"
#include "platform/tensors/npy.hpp"
#include "platform/tensors/raw_manifest.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNamingRule =
    "name files like step1.layer0.k_cache.npy or step0.logits.npy, or list raw ones in "
    "tensors.json";

// Sorted, so that messages do not depend on the file system.
std::set<fs::path> visible_files(const fs::path& folder) {
  std::set<fs::path> paths;
  try {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (starts_with(entry.path().filename().string(), ".")) continue;
      paths.insert(entry.path().lexically_normal());
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError({folder.string()}, "cannot be listed (" + error.code().message() + ")",
                     "give the folder that holds the dumped tensors");
  }
  return paths;
}

std::string some_names(const std::set<fs::path>& paths) {
  constexpr std::size_t kMostNamed = 3;
  std::string names;
  std::size_t named = 0;
  for (const fs::path& path : paths) {
    if (named == kMostNamed) return fmt::format("{} and {} more", names, paths.size() - named);
    names += (named++ > 0 ? ", " : "") + printable(path.filename().string());
  }
  return names;
}

}  // namespace

DumpFolder::DumpFolder(fs::path folder) : folder_(std::move(folder)) {
  const std::set<fs::path> files = visible_files(folder_);
  std::set<fs::path> unknown = files;
  const fs::path format_file = (folder_ / kDumpFormatFile).lexically_normal();
  if (unknown.erase(format_file) != 0)
    check_format(read_json_file(format_file), kDumpFormat, format_file.string());
  for (const fs::path& path : files) {
    if (const std::optional<TensorId> id = parse_dump_file_name(path.filename().string())) {
      add(*id, read_npy_header(path));
      unknown.erase(path);
    } else if (path.filename() == kRawManifestName) {
      for (RawTensor& raw : read_raw_manifest(path, notices_)) {
        unknown.erase(raw.array.path);
        unknown.erase(raw.array.path.parent_path());
        add(raw.id, std::move(raw.array));
      }
      unknown.erase(path);
    }
  }
  if (arrays_.empty()) {
    const fs::path inner = (folder_ / kDumpFolder).lexically_normal();
    throw InputError({folder_.string()},
                     unknown.empty() ? "the folder holds no tensors"
                                     : "no tensors are among " + some_names(unknown),
                     unknown.count(inner) > 0 ? "use " + inner.string() : kNamingRule);
  }
  if (!unknown.empty()) {
    notices_.push_back(
        fmt::format("{}: ignored {}; {}", folder_.string(), some_names(unknown), kNamingRule));
  }
}

std::vector<TensorId> DumpFolder::ids() const {
  std::vector<TensorId> ids;
  ids.reserve(arrays_.size());
  for (const auto& [id, array] : arrays_) ids.push_back(id);
  return ids;
}

std::vector<std::int32_t> DumpFolder::prompt() const {
  return tokens_of(0);
}

std::vector<std::int32_t> DumpFolder::decode_tokens() const {
  std::vector<std::int32_t> tokens;
  for (TensorId id{1, std::nullopt, "token"}; contains(id); ++id.step) {
    const std::vector<std::int32_t> found = tokens_of(id.step);
    if (found.size() != 1) {
      throw InputError({array_of(id).path.string()}, fmt::format("it has {} tokens", found.size()),
                       "save only the one token that a decode step runs");
    }
    tokens.push_back(found[0]);
  }
  return tokens;
}

Tensor DumpFolder::read(const TensorId& id) const {
  const std::optional<std::int64_t> positions = positions_after(id.step);
  Tensor tensor = std::move(readings(id, positions).front());
  if (positions) drop_unused_positions(id, *positions, tensor);
  return tensor;
}

std::vector<Tensor> DumpFolder::readings(const TensorId& id,
                                         std::optional<std::int64_t> positions) const {
  return read_matrices(id, array_of(id), positions);
}

std::optional<std::int64_t> DumpFolder::positions_after(std::int64_t step) const {
  const auto prompt = arrays_.find({0, std::nullopt, "token"});
  if (prompt == arrays_.end()) return std::nullopt;
  std::int64_t tokens = 1;
  for (const std::int64_t length : prompt->second.shape) tokens *= length;
  return tokens + step;
}

void DumpFolder::add(const TensorId& id, StoredArray array) {
  if (contains(id)) {
    throw InputError({array.path.string()},
                     describe(id) + " is also in " + array_of(id).path.string(), "keep only one");
  }
  arrays_.emplace(id, std::move(array));
}

const StoredArray& DumpFolder::array_of(const TensorId& id) const {
  if (!contains(id)) {
    throw InputError({folder_.string()}, "there is no " + dump_file_name(id), "dump it too");
  }
  return arrays_.at(id);
}

std::vector<std::int32_t> DumpFolder::tokens_of(std::int64_t step) const {
  constexpr float kFirstInexact = 1 << 24;
  const TensorId id{step, std::nullopt, "token"};
  if (!contains(id)) return {};
  const Origin origin{array_of(id).path.string()};
  const Tensor tensor = readings(id, std::nullopt).front();
  if (tensor.cols != 1) {
    throw InputError(origin, fmt::format("it has {} by {} tokens", tensor.rows, tensor.cols),
                     "save one sequence of the batch");
  }
  std::vector<std::int32_t> tokens;
  for (const float value : tensor.values) {
    if (value != std::floor(value) || value < 0 || value >= kFirstInexact) {
      throw InputError(origin, fmt::format("{} is not a token id", value),
                       "save the ids as integers, without padding");
    }
    tokens.push_back(static_cast<std::int32_t>(value));
  }
  return tokens;
}

}  // namespace vp_npu
