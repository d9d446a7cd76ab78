#include "compiler/workload/named_plugins.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/schema/file_schemas.hpp"
#include "platform/cli/subcommands.hpp"

namespace vp_npu {
namespace {

// A line for each key, so that a change of one key is a change of one line.
std::string laid_out(const schema::Json& json, const std::string& indent, bool is_table = false) {
  const auto has_table = [](const schema::Json& object) {
    return object.contains("properties") &&
           (object.contains("type") && !object.contains("required"));
  };
  if (!json.is_object() || !(is_table || indent.empty() || has_table(json))) return json.dump();
  std::string text;
  for (const auto& [name, value] : json.items()) {
    const bool holds_keys =
        !is_table && (name == "properties" || name == "patternProperties" || name == "definitions");
    text += (text.empty() ? "{\n  " : ",\n  ") + indent + schema::Json(name).dump() + ": " +
            laid_out(value, indent + "  ", holds_keys);
  }
  return text + "\n" + indent + "}";
}

}  // namespace

void print_schema(const Options& options) {
  const std::string word = options.operand;
  const auto kind = std::get<std::string>(
      checked_value({"", word, {"schema", printable(word)}},
                    Parameter::choice("", {"workload", "hardware", "sweep"}, "")));
  const Catalogue catalogue = with_named_plugins(options.request, builtin_catalogue());
  schema::Json file{{"$schema", "http://json-schema.org/draft-07/schema#"},
                    {"$comment", "Written by `vp_npu schema " + kind + "`."},
                    {"title", "vp_npu " + kind},
                    // For Visual Studio Code, which otherwise marks both as errors.
                    {"allowComments", true},
                    {"allowTrailingCommas", true}};
  file.update(kind == "workload"   ? schema::workload_schema(catalogue)
              : kind == "hardware" ? schema::hardware_schema(catalogue)
                                   : schema::sweep_schema(catalogue));
  file["properties"]["$schema"] = {{"type", "string"}, {"description", "this schema, for editors"}};
  print_output(laid_out(file, "") + "\n");
}

}  // namespace vp_npu
