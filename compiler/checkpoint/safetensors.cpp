#include "compiler/checkpoint/safetensors.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <set>

#include "compiler/checkpoint/config_section.hpp"
#include "compiler/checkpoint/other_formats.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// Room for some 30,000 tensors.
constexpr std::uint64_t kMaxHeaderBytes = 4 * kMiB;
// Each takes a hundred bytes once it is parsed, and a tensor needs three.
constexpr std::int64_t kMaxHeaderBrackets = 1 << 18;

std::string_view header_of(const MappedFile& file) {
  std::uint64_t length = 0;
  if (file.size() < sizeof length) {
    throw InputError({file.path()}, "the file ends before its header", kDownloadAgain);
  }
  std::memcpy(&length, file.data(), sizeof length);
  if (length > std::min<std::uint64_t>(kMaxHeaderBytes, file.size() - sizeof length)) {
    refuse_placeholder(file.path());
    throw InputError({file.path()},
                     fmt::format("the header claims {} of the file's {} bytes, and may have {}",
                                 length, file.size(), kMaxHeaderBytes),
                     kDownloadAgain);
  }
  return file.text().substr(sizeof length, length);
}

Json parse_header(std::string_view header, const std::string& path) {
  const auto opens = [](char byte) { return byte == '[' || byte == '{'; };
  if (std::count_if(header.begin(), header.end(), opens) > kMaxHeaderBrackets)
    throw InputError({path}, "the header has too many lists and objects", kDownloadAgain);
  Json entries = Json::parse(header, nullptr, false);
  if (!entries.is_object())
    throw InputError({path}, "the header is not a JSON object", kDownloadAgain);
  return entries;
}

bool has_sizes(const Json& entry, const char* key) {
  return entry.contains(key) && entry[key].is_array() &&
         std::all_of(entry[key].begin(), entry[key].end(),
                     [](const Json& size) { return size.is_number_unsigned(); });
}

bool is_tensor(const Json& entry) {
  return has_sizes(entry, "shape") && has_sizes(entry, "data_offsets") &&
         entry["data_offsets"].size() == 2 && entry.contains("dtype") && entry["dtype"].is_string();
}

void add_file(const fs::path& path, TensorTable& table) {
  const auto file = std::make_shared<const MappedFile>(path);
  const std::string_view header = header_of(*file);
  const Json entries = parse_header(header, file->path());
  const std::uint64_t data_start = sizeof(std::uint64_t) + header.size();
  const std::uint64_t data_bytes = file->size() - data_start;
  std::uint64_t last_end = 0;
  for (const auto& item : entries.items()) {
    if (item.key() == "__metadata__") continue;
    const Json& entry = item.value();
    const Origin origin{file->path(), printable(item.key())};
    if (!is_tensor(entry)) {
      throw InputError(origin, "the header lacks a valid dtype, shape or data_offsets",
                       kDownloadAgain);
    }
    const auto begin = entry["data_offsets"][0].get<std::uint64_t>();
    const auto end = entry["data_offsets"][1].get<std::uint64_t>();
    if (begin > end || end > data_bytes) {
      throw InputError(origin,
                       fmt::format("bytes {} to {} are not within the file's {} bytes of data",
                                   begin, end, data_bytes),
                       kDownloadAgain);
    }
    table.add({file, item.key(), entry["dtype"].get<std::string>(),
               entry["shape"].get<TensorShape>(), data_start + begin, end - begin});
    last_end = std::max(last_end, end);
  }
  if (last_end != data_bytes) {
    throw InputError({file->path()},
                     fmt::format("{} bytes follow the last tensor", data_bytes - last_end),
                     kDownloadAgain);
  }
}

TensorTable read_shards(const fs::path& index) {
  TensorTable table{index.string()};
  const ConfigSection shard_of = ConfigSection::read(index).section("weight_map");
  std::set<std::string> opened;
  for (const std::string& tensor : shard_of.keys()) {
    const auto [shard, origin] = shard_of.text(tensor);
    if (!opened.insert(shard).second) continue;
    if (shard.find_first_of(std::string("/\\\0", 3)) != std::string::npos) {
      throw InputError(origin, "a shard's name must be a plain file name",
                       "keep the shards beside the index, and name them without a folder");
    }
    if (!is_listed(index.parent_path() / shard)) {
      throw InputError(origin, "this shard is missing", "download it into the same folder");
    }
    add_file(index.parent_path() / shard, table);
  }
  return table;
}

}  // namespace

bool is_listed(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

TensorTable read_safetensors_file(const fs::path& path) {
  TensorTable table{path.string()};
  add_file(path, table);
  return table;
}

std::optional<TensorTable> read_safetensors(const fs::path& folder) {
  if (const fs::path whole = folder / "model.safetensors"; is_listed(whole))
    return read_safetensors_file(whole);
  const fs::path index = folder / kShardIndexName;
  if (is_listed(index)) return read_shards(index);
  return std::nullopt;
}

}  // namespace vp_npu
