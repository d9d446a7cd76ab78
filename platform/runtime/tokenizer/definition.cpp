#include "platform/runtime/tokenizer/definition.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "models/arch/config/wording.hpp"

namespace vp_npu::tokenizing {
namespace {

std::string json_string(std::string_view text) {
  return nlohmann::json(std::string(text)).dump();
}

// An object's text without its closing brace, ready for one more member.
std::string left_open(const nlohmann::json& object) {
  std::string text = object.dump();
  text.pop_back();
  return object.empty() ? text : text + ',';
}

}  // namespace

void Definition::add_merge(std::string_view left, std::string_view right) {
  const auto id_of = [&](std::string_view spelling) {
    const std::uint32_t id = vocabulary.find(spelling);
    if (id != kNoToken) return id;
    throw InputError({source, "merges[" + std::to_string(merges.size()) + "]"},
                     '"' + printable(std::string(spelling)) + "\" is not in the vocabulary",
                     kDamagedRemedy);
  };
  merges.push_back({id_of(left), id_of(right), id_of(std::string(left).append(right))});
}

void Definition::add_merge(std::string_view both) {
  const std::size_t space = both.find(' ', 1);
  if (space == std::string_view::npos) {
    throw InputError(
        {source, "merges[" + std::to_string(merges.size()) + "]", printable(std::string(both))},
        "must be two tokens with a space between them", kDamagedRemedy);
  }
  add_merge(both.substr(0, space), both.substr(space + 1));
}

// The two big tables are written as text: as JSON values they would take ten times the memory.
std::string to_tokenizer_json(const Definition& definition) {
  const Vocabulary& vocabulary = definition.vocabulary;
  nlohmann::json outer = *definition.settings;
  outer.erase("model");
  std::string text = left_open(outer) + "\"model\":" + left_open(definition.settings->at("model"));

  // GGUF may give several tokens one spelling, which then maps to the list of their ids.
  std::map<std::uint32_t, std::string> further_ids;
  for (std::uint32_t id = 0; id < vocabulary.size(); ++id) {
    const std::uint32_t first = vocabulary.find(vocabulary.spelling(id));
    if (first != id && first != kNoToken) further_ids[first] += ',' + std::to_string(id);
  }

  text += "\"vocab\":{";
  const char* separator = "\n";
  for (std::uint32_t id = 0; id < vocabulary.size(); ++id) {
    if (vocabulary.find(vocabulary.spelling(id)) != id) continue;
    const auto further = further_ids.find(id);
    text += separator + json_string(vocabulary.spelling(id)) + ':';
    text += further == further_ids.end() ? std::to_string(id)
                                         : '[' + std::to_string(id) + further->second + ']';
    separator = ",\n";
  }
  text += "},\"merges\":[";
  separator = "\n[";
  for (const Merge& merge : definition.merges) {
    text += separator + json_string(vocabulary.spelling(merge.left)) + ',' +
            json_string(vocabulary.spelling(merge.right)) + ']';
    separator = ",\n[";
  }
  text += "]}}\n";
  return text;
}

}  // namespace vp_npu::tokenizing
