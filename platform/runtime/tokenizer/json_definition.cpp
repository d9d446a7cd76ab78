// Reads tokenizer.json in one pass, without ever holding its big tables as JSON.
#include <nlohmann/json.hpp>

#include "models/arch/config/files.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"
#include "platform/runtime/tokenizer/definition.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxTemplateBytes = 1 << 20;
// No UTF-8 text holds these bytes.
constexpr char kEndOfLeft = '\xFE';
constexpr char kEndOfMerge = '\xFF';

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

// The document, with model.vocab and model.merges left empty.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : source_(path.string()) {
    const std::vector<JsonTable> tables{
        {{"model", "vocab"},
         /*is_list=*/false,
         [&](const auto& key, const auto& id) { take_token(key, id); }},
        {{"model", "merges"}, /*is_list=*/true, [&](const auto&, const auto& merge) {
           take_merge(merge);
         }}};
    document = parse_json(read_file(path, kMaxTokenizerBytes), source_, tables);
  }

  Json document;
  Vocabulary vocabulary;
  std::string merges;  // as text, because they may come before the vocabulary

 private:
  void take_token(const std::string& spelling, const nlohmann::ordered_json& value) {
    const auto refuse = [&](const std::string& problem) {
      throw InputError({source_, "model.vocab." + printable(spelling)}, problem, kDamagedRemedy);
    };
    const auto take = [&](const nlohmann::ordered_json& number) {
      if (!number.is_number_unsigned() || number.get<std::uint64_t>() >= kMaxTokens)
        refuse("must be a whole number below " + std::to_string(kMaxTokens));
      const auto id = number.get<std::uint32_t>();
      if (!vocabulary.spelling(id).empty()) refuse("two tokens have id " + std::to_string(id));
      vocabulary.add(spelling, id);
    };
    if (vocabulary.find(spelling) != kNoToken) refuse("the key appears twice");
    if (!value.is_array() || value.size() < 2) return take(value);
    for (const nlohmann::ordered_json& each : value)
      take(each);  // as `to_tokenizer_json` writes it
  }

  void take_merge(const nlohmann::ordered_json& merge) {
    const auto append = [&](const nlohmann::ordered_json& part, char end) {
      if (!part.is_string()) {
        throw InputError({source_, "model.merges"}, "each must be a string or a pair of strings",
                         kDamagedRemedy);
      }
      merges.append(part.get_ref<const std::string&>()).push_back(end);
    };
    const bool is_pair = merge.is_array() && merge.size() == 2;
    if (is_pair) append(merge[0], kEndOfLeft);
    append(is_pair ? merge[1] : merge, kEndOfMerge);
  }

  std::string source_;
};

void check_model(const Field& model) {
  if (!model.present()) {
    throw InputError(model.origin(), "is missing", "give a tokenizer.json or a GGUF file");
  }
  // Early files name no type, and only BPE has merges.
  if (model["type"].text_or("BPE") != "BPE") model["type"].unsupported({"BPE"});
  if (!model["type"].present() && !model["merges"].present()) {
    const char* kind = model["max_input_chars_per_word"].present() ? "WordPiece"
                       : model["unk_id"].present()                 ? "Unigram"
                                                                   : "a model without merges";
    throw InputError(model.origin(), std::string(kind) + " is not supported",
                     "use a tokenizer with BPE");
  }
  if (!model["merges"].present()) model["merges"].refuse("is missing");
  model["merges"].items();
}

void add_merges(Definition& definition, std::string_view text) {
  while (!text.empty()) {
    const std::string_view merge = text.substr(0, text.find(kEndOfMerge));
    const std::size_t middle = merge.find(kEndOfLeft);
    if (middle == std::string_view::npos) {
      definition.add_merge(merge);
    } else {
      definition.add_merge(merge.substr(0, middle), merge.substr(middle + 1));
    }
    text.remove_prefix(merge.size() + 1);
  }
}

std::string template_in(const Field& field) {
  if (field.is_text()) return field.text();
  for (const Field& named : field.items()) {
    if (named["name"].text() == "default") return named["template"].text();
  }
  return {};
}

Json read_chat_settings(const std::filesystem::path& folder) {
  Json chat = Json::object();
  if (const auto path = folder / "tokenizer_config.json"; is_file(path)) {
    const Json document = read_json_file(path);
    const Field config(document, path.string());
    chat["template"] = template_in(config["chat_template"]);
    for (const char* name : {"bos_token", "eos_token"}) {
      const Field token = config[name];
      chat[name] = token.is_text() ? token.text() : token["content"].text_or("");
    }
  }
  if (const auto path = folder / "chat_template.jinja"; is_file(path)) {
    const std::string text = read_text_file(path, kMaxTemplateBytes);
    if (valid_length(text) != text.size()) {
      throw InputError({path.string()}, "not valid UTF-8", kDamagedRemedy);
    }
    chat["template"] = text;
  }
  return chat;
}

}  // namespace

Definition read_json_definition(const std::filesystem::path& path) {
  Reader reader(path);
  const auto settings = std::make_shared<Json>(std::move(reader.document));
  Definition definition{path.string(), std::move(reader.vocabulary), {}, settings};
  const Field model = definition.root()["model"];
  check_model(model);
  if (!definition.vocabulary.has_spellings()) model["vocab"].refuse("must map tokens to their ids");
  add_merges(definition, reader.merges);

  Json& options = settings->at("model");
  options.erase("vocab");
  options.erase("merges");
  if (!model["chat"].present()) options["chat"] = read_chat_settings(path.parent_path());
  return definition;
}

}  // namespace vp_npu::tokenizing
