#include "models/arch/config/lenient_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/arch/config/files.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/config/json_builder.hpp"
#include "models/arch/config/strict_json.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

// The parser's own words, without its error number, its position and its echo of the input.
std::string cause_of(const Json::exception& error) {
  std::string cause = error.what();
  const std::size_t dash = cause.find(" - ");
  cause.erase(0, dash == std::string::npos ? cause.find("] ") + 2 : dash + 3);
  cause = cause.substr(0, cause.find("; last read"));
  std::replace(cause.begin(), cause.end(), ';', ',');
  return printable(cause);
}

// `found` is where the parser stopped.
std::string remedy_for(char found, const std::string& cause) {
  const auto mentions = [&](const char* words) { return cause.find(words) != std::string::npos; };
  if (mentions("UTF-8")) return "save the file as UTF-8";
  if (mentions("backslash") || mentions("'\\u'")) return "write a path with /, or each \\ twice";
  if (found == '*') return "a product takes whole numbers and must fit in 64 bits";
  if (found == '/') return "close the comment with */, or work out the division";
  if (found == '`') return "remove the lines of the code fence";
  if (found == '\0') return "the text ends early, so close what is open, or fetch the file again";
  if (mentions("unexpected number"))
    return "write numbers without thousands separators, and a comma between two values";
  if (cause == "invalid literal") {
    return "keys and text take straight double quotes, and the only bare words are true, false and "
           "null";
  }
  return "look for a missing or extra comma, quote or bracket there or just before";
}

}  // namespace

Json parse_json(std::string text, const std::string& source, const std::vector<JsonTable>& tables) {
  text = to_strict_json(decode_text(std::move(text), source));
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) {
    throw InputError({source}, "the file is empty", "write a JSON object in it");
  }
  try {
    JsonBuilder builder(source, tables);
    Json::sax_parse(text, &builder);
    return builder.take_document();
  } catch (const Json::parse_error& error) {
    const std::size_t offset = std::min(error.byte - 1, text.size());
    const std::string cause = cause_of(error);
    throw InputError({source, line_and_column(text, offset)}, "not valid JSON (" + cause + ")",
                     remedy_for(text[offset], cause));
  } catch (const Json::out_of_range& error) {
    throw InputError({source}, cause_of(error), "use a smaller number");
  }
}

Json read_json_file(const std::filesystem::path& path) {
  return parse_json(read_file(path, kMaxJsonBytes), path.string());
}

Json read_settings_json(const std::filesystem::path& path) {
  return without_schema(parse_json(read_file(path, kMaxSettingsBytes), path.string()));
}

Json without_schema(Json settings) {
  if (settings.is_object()) settings.erase("$schema");
  return settings;
}

}  // namespace vp_npu
