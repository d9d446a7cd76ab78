// From the readers' tables of keys to JSON Schema, draft 7, which is the one that editors know
// best.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "models/arch/config/parameters.hpp"

namespace vp_npu::schema {

using Json = nlohmann::ordered_json;

Json value_schema(const Parameter& parameter);

// null stands for a key that is left out.
Json or_null(Json schema);
Json with_default(Json schema, const Parameter& parameter);
Json described(const std::string& description, const Json& schema);

Json list_of(Json item);  // at least one
Json closed_object(Json properties);

// `keys` holds a schema for each dotted key, and perhaps additions for each section. The result
// takes them nested or dotted. `pointer` is where it will stand in its file.
Json nested(const Json& keys, const std::string& pointer);

// The keys and the sections above them, each once.
std::vector<std::string> paths_of(const Json& keys);

// Matches the dotted keys of a section whose keys the user names.
std::string pattern_below(const std::string& path);

// To a key or a section in what `nested` gave.
Json reference(const std::string& pointer, const std::string& path);

}  // namespace vp_npu::schema
