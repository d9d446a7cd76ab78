// Reads tokenizer.json in one pass, without ever holding the file or its big tables as JSON.
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "models/arch/config/files.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/runtime/tokenizer/definition.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxDepth = 32;
constexpr std::size_t kMaxTemplateBytes = 1 << 20;
// No UTF-8 text holds these bytes.
constexpr char kEndOfLeft = '\xFE';
constexpr char kEndOfMerge = '\xFF';

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

// nlohmann's SAX interface. It builds the document, but leaves model.vocab and model.merges empty.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : source_(path.string()) {
    std::ifstream file(path, std::ios::binary);
    const int first = is_file(path) ? file.get() : EOF;
    if (first == '{' && file.peek() != '\0') {
      Json::sax_parse(static_cast<std::istream&>(file.unget()), this);
    } else {  // another encoding, or a failure that read_file can name
      std::istringstream text(decode_text(read_file(path, kMaxFileBytes), source_));
      Json::sax_parse(static_cast<std::istream&>(text), this);
    }
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_float(double value, const std::string&) { return add(value); }
  bool binary(Json::binary_t&) { return add(nullptr); }

  bool number_unsigned(std::uint64_t value) {
    if (table_ != Table::kVocabulary || value >= kMaxTokens) return add(value);
    if (!vocabulary.spelling(value).empty()) {
      throw InputError({source_, "model.vocab"}, "two tokens have id " + std::to_string(value),
                       kDamagedRemedy);
    }
    vocabulary.add(key_, value);
    return true;
  }

  bool string(std::string& value) {
    if (table_ != Table::kMerges && table_ != Table::kPair) return add(value);
    merges += value;
    merges += table_ == Table::kPair && ++pair_size_ == 1 ? kEndOfLeft : kEndOfMerge;
    return true;
  }

  bool key(std::string& name) {
    key_ = name;
    return true;
  }

  bool start_object(std::size_t) { return open(Json::object(), "vocab", Table::kVocabulary); }

  bool start_array(std::size_t) {
    if (table_ != Table::kMerges) return open(Json::array(), "merges", Table::kMerges);
    table_ = Table::kPair;
    pair_size_ = 0;
    return true;
  }

  bool end_object() {
    table_ = Table::kNone;
    open_.pop_back();
    return true;
  }

  bool end_array() {
    if (table_ != Table::kPair) return end_object();
    if (pair_size_ != 2) refuse_entry();
    table_ = Table::kMerges;
    return true;
  }

  bool parse_error(std::size_t offset, const std::string&, const Json::exception&) {
    throw InputError({source_}, "not valid JSON at byte " + std::to_string(offset),
                     "give a tokenizer.json or a GGUF file; if this is one, download it again");
  }

  Json document;
  Vocabulary vocabulary;
  std::string merges;  // as text, because they may come before the vocabulary

 private:
  enum class Table { kNone, kVocabulary, kMerges, kPair };
  static constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

  [[noreturn]] void refuse_entry() const {
    if (table_ != Table::kVocabulary) {
      throw InputError({source_, "model.merges"}, "each must be a string or a pair of strings",
                       kDamagedRemedy);
    }
    throw InputError({source_, "model.vocab." + printable(key_)},
                     "must be a whole number below " + std::to_string(kMaxTokens), kDamagedRemedy);
  }

  Json& place(Json value) {
    if (table_ != Table::kNone) refuse_entry();
    if (open_.empty()) return document = std::move(value);
    if (open_.back()->is_object()) return (*open_.back())[key_] = std::move(value);
    open_.back()->push_back(std::move(value));
    return open_.back()->back();
  }

  bool add(Json value) {
    place(std::move(value));
    return true;
  }

  bool open(Json container, std::string_view table_name, Table table) {
    if (open_.size() == kMaxDepth) throw InputError({source_}, "nested too deeply", kDamagedRemedy);
    if (open_.size() == 1) in_model_ = key_ == "model" && container.is_object();
    const bool is_table = open_.size() == 2 && in_model_ && key_ == table_name;
    open_.push_back(&place(std::move(container)));
    if (is_table) table_ = table;
    return true;
  }

  std::string source_;
  std::vector<Json*> open_;
  std::string key_;
  bool in_model_ = false;
  Table table_ = Table::kNone;
  int pair_size_ = 0;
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
    const Reader reader(path);
    const Field config(reader.document, path.string());
    chat["template"] = template_in(config["chat_template"]);
    for (const char* name : {"bos_token", "eos_token"}) {
      const Field token = config[name];
      chat[name] = token.is_text() ? token.text() : token["content"].text_or("");
    }
  }
  if (const auto path = folder / "chat_template.jinja"; is_file(path)) {
    const std::string text = decode_text(read_file(path, kMaxTemplateBytes), path.string());
    if (valid_length(text) != text.size()) {
      throw InputError({path.string()}, "not valid UTF-8", kDamagedRemedy);
    }
    chat["template"] = replace_all(text, "\r\n", "\n");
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
  if (definition.vocabulary.size() == 0) model["vocab"].refuse("must map tokens to their ids");
  add_merges(definition, reader.merges);

  Json& options = settings->at("model");
  options.erase("vocab");
  options.erase("merges");
  if (!model["chat"].present()) options["chat"] = read_chat_settings(path.parent_path());
  return definition;
}

}  // namespace vp_npu::tokenizing
