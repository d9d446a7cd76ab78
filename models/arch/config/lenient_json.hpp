// JSON as people type it: with comments, trailing commas and integer products such as 128 * 128.
// A syntax error, a duplicate key or a passed limit is an InputError.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace vp_npu {

// An object or a list that is too large to hold as JSON, and so stays empty. Its entries go to
// `take` as they are read, and that must refuse a key that it has had. A list's have no key.
struct JsonTable {
  std::vector<std::string> path;
  bool is_list;
  std::function<void(const std::string& key, const nlohmann::ordered_json& value)> take;
};

// `source` names the text in errors.
nlohmann::ordered_json parse_json(std::string text, const std::string& source,
                                  const std::vector<JsonTable>& tables = {});

nlohmann::ordered_json read_json_file(const std::filesystem::path& path);

// A workload, hardware, sweep or scenario file.
nlohmann::ordered_json read_settings_json(const std::filesystem::path& path);

// "$schema" is for editors.
nlohmann::ordered_json without_schema(nlohmann::ordered_json settings);

}  // namespace vp_npu
