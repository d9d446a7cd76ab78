#include <map>

#include "compiler/graph_file/declared_tensors.hpp"
#include "compiler/graph_file/operator_table.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "platform/cli/schema/file_schemas.hpp"

namespace vp_npu::schema {
namespace {

// What a value may be depends on the tensors before it, so only the reader checks that.
Json with_keys(const graph_file::Fields::Names& keys, const char* required) {
  Json properties = Json::object();
  for (const std::string& key : keys) properties[key] = Json::object();
  Json schema = closed_object(properties);
  schema["required"] = Json::array({required});
  return schema;
}

Json operator_list() {
  Json one{{"type", "object"}, {"required", {"op"}}};
  for (const graph_file::OperatorKind& kind : graph_file::operator_table()) {
    one["properties"]["op"]["enum"].push_back(kind.name);
    one["allOf"].push_back({{"if", {{"properties", {{"op", {{"const", kind.name}}}}}}},
                            {"then", with_keys(kind.all_keys(), "op")}});
  }
  Json block = closed_object({{"repeat", graph_size()}, {"operators", list_of(one)}});
  block["required"] = {"repeat", "operators"};
  return list_of({{"anyOf", {one, block}}});
}

}  // namespace

Json graph_size() {
  return {{"type", {"integer", "string"}}, {"minimum", 1}, {"maximum", kMaxDimension}};
}

Json graph_value(const std::string& key) {
  const std::map<std::string, Json> values{
      {"sizes", {{"type", "object"}, {"additionalProperties", graph_size()}}},
      {"rows", {{"anyOf", Json::array({graph_size()})}}},
      {"tensors", {{"type", "array"}, {"items", with_keys(graph_file::tensor_keys(), "name")}}},
      {"operators", operator_list()}};
  return values.at(key.substr(key.rfind('.') + 1));
}

}  // namespace vp_npu::schema
