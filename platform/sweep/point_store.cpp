#include "platform/sweep/point_store.hpp"

#include <fmt/core.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/arch/config/format_versions.hpp"
#include "models/arch/output/output_error.hpp"
#include "models/arch/output/whole_file.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::string as_utf8(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

PointStore::PointStore(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw OutputError(folder_, error);
}

fs::path PointStore::file_of(const std::string& inputs) const {
  return folder_ / (digest_of(inputs) + ".json");
}

Json PointStore::find(const std::string& inputs) const {
  Json record = Json::parse(std::ifstream(file_of(inputs)), nullptr, /*allow_exceptions=*/false);
  const bool matches = record.contains("inputs") && as_utf8(record["inputs"]) == as_utf8(inputs);
  if (!matches) return {};
  check_format(record, kSweepFormat, file_of(inputs));
  return record;
}

void PointStore::keep(const std::string& inputs, const Json& record) const {
  Json whole{{"format", kSweepFormat}};
  whole.update(record);
  whole["inputs"] = inputs;
  replace_file(file_of(inputs), as_utf8(whole) + '\n');
}

// FNV-1a.
std::string digest_of(const std::string& bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace vp_npu
