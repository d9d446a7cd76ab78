// JSON as people type it: with comments, trailing commas and integer products such as 128 * 128.
// A syntax error or a duplicate key is an InputError.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace vp_npu {

// `source` names the text in errors.
nlohmann::ordered_json parse_json(const std::string& text, const std::string& source);

nlohmann::ordered_json read_json_file(const std::filesystem::path& path);

}  // namespace vp_npu
