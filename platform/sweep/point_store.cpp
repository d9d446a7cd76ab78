#include "platform/sweep/point_store.hpp"

#include <cerrno>
#include <cstdlib>
#include <fmt/core.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <unistd.h>
#include <utility>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

[[noreturn]] void refuse(const fs::path& path, const std::error_code& error) {
  throw InputError({path}, "cannot write: " + error.message(), "choose another place with --out");
}

std::string as_utf8(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

PointStore::PointStore(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) refuse(folder_, error);
}

fs::path PointStore::file_of(const std::string& inputs) const {
  return folder_ / (digest_of(inputs) + ".json");
}

Json PointStore::find(const std::string& inputs) const {
  Json record = Json::parse(std::ifstream(file_of(inputs)), nullptr, /*allow_exceptions=*/false);
  const bool matches = record.contains("inputs") && as_utf8(record["inputs"]) == as_utf8(inputs);
  return matches ? std::move(record) : Json();
}

void PointStore::keep(const std::string& inputs, const Json& record) const {
  Json whole = record;
  whole["inputs"] = inputs;
  const fs::path file = file_of(inputs);
  const fs::path unfinished = folder_ / fmt::format(".{}-{}", digest_of(inputs), getpid());
  std::ofstream out(unfinished, std::ios::binary);
  out << as_utf8(whole) << '\n';
  out.close();
  std::error_code error(out ? 0 : errno, std::generic_category());
  if (!error) fs::rename(unfinished, file, error);
  if (!error) return;
  unlink(unfinished.c_str());
  refuse(file, error);
}

// FNV-1a.
std::string digest_of(const std::string& bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace vp_npu
