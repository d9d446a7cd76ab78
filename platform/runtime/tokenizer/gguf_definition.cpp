// Restates a GGUF file's tokenizer in the terms of tokenizer.json.
#include <algorithm>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>

#include "compiler/checkpoint/gguf_file.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/runtime/tokenizer/definition.hpp"
#include "platform/runtime/tokenizer/gguf_pipelines.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {
namespace {

using Json = nlohmann::json;

enum class TokenType { kNormal = 1, kUnknown, kControl, kUserDefined, kUnused, kByte };

constexpr std::size_t kMaxTokenBytes = 4096;  // finding a token's merges is quadratic in its length

std::string key(const std::string& name) {
  return "tokenizer.ggml." + name;
}

void expect(bool holds, const GgufFile& file, const std::string& name, const std::string& problem) {
  if (!holds) throw InputError(file.origin(key(name)), problem, kDamagedRemedy);
}

Vocabulary read_vocabulary(const GgufFile& file, std::vector<TokenType>& types) {
  const std::vector<std::string> tokens = file.texts(key("tokens"));
  expect(!tokens.empty() && tokens.size() <= kMaxTokens, file, "tokens",
         "must list from 1 to " + std::to_string(kMaxTokens) + " tokens");
  for (const std::int64_t type : file.integers(key("token_type"))) {
    expect(type >= 0 && type <= static_cast<int>(TokenType::kByte), file, "token_type",
           "holds an unknown type");
    types.push_back(static_cast<TokenType>(std::max<std::int64_t>(type, 1)));
  }
  if (types.empty()) types.assign(tokens.size(), TokenType::kNormal);
  expect(types.size() == tokens.size(), file, "token_type", "must have an entry for each token");

  Vocabulary vocabulary;
  for (std::uint32_t id = 0; id < tokens.size(); ++id) {
    if (valid_length(tokens[id]) != tokens[id].size() || tokens[id].size() > kMaxTokenBytes) {
      throw InputError(file.origin(key("tokens")),
                       "token " + std::to_string(id) + " is too long or not UTF-8", kDamagedRemedy);
    }
    if (types[id] != TokenType::kUnused) vocabulary.add(tokens[id], id);
  }
  expect(vocabulary.has_spellings(), file, "tokens", "are all empty or unused");
  return vocabulary;
}

// SentencePiece joins the neighbours that make the best token, so every split of one is a merge.
std::vector<Merge> merges_by_score(const GgufFile& file, const Vocabulary& vocabulary,
                                   const std::vector<TokenType>& types) {
  std::vector<double> scores = file.reals(key("scores"));
  expect(scores.empty() || scores.size() == types.size(), file, "scores",
         "must have an entry for each token");
  expect(std::none_of(scores.begin(), scores.end(), [](double each) { return std::isnan(each); }),
         file, "scores", "must be numbers");
  // Files converted from tokenizer.json have no real scores, but their ids are in the same order.
  const bool scored =
      std::adjacent_find(scores.begin(), scores.end(), std::not_equal_to<>()) != scores.end();

  std::vector<Merge> merges;
  for (std::uint32_t id = 0; id < vocabulary.size(); ++id) {
    const std::string_view token = vocabulary.spelling(id);
    const bool is_text = types[id] == TokenType::kNormal || types[id] == TokenType::kUserDefined;
    if (!is_text || vocabulary.find(token) != id) continue;
    for (std::size_t cut = 1; cut < token.size(); ++cut) {
      const std::uint32_t left = vocabulary.find(token.substr(0, cut));
      const std::uint32_t right = left == kNoToken ? kNoToken : vocabulary.find(token.substr(cut));
      if (right != kNoToken) merges.push_back({left, right, id});
    }
  }
  // Among equal scores, as for runs of spaces, the leftmost token keeps growing.
  const auto priority = [&](const Merge& merge) {
    return std::pair(scored ? scores[merge.merged] : -static_cast<double>(merge.merged),
                     vocabulary.spelling(merge.left).size());
  };
  std::stable_sort(merges.begin(), merges.end(),
                   [&](const Merge& a, const Merge& b) { return priority(a) > priority(b); });
  return merges;
}

Json added_tokens(const GgufFile& file, const Vocabulary& vocabulary,
                  const std::vector<TokenType>& types) {
  // GGUF has no place for this: Phi-3's turn markers take the white space that follows them.
  const bool markers_strip =
      file.text("general.architecture") == "phi3" && file.text(key("model")) == "llama";
  Json tokens = Json::array();
  for (std::uint32_t id = 0; id < vocabulary.size(); ++id) {
    const std::string content(vocabulary.spelling(id));
    const bool control = types[id] == TokenType::kControl || types[id] == TokenType::kUnknown;
    if (!control && types[id] != TokenType::kUserDefined) continue;
    // Some converters file turn markers as user-defined.
    const bool marker = starts_with(content, "<|") && content.rfind("|>") == content.size() - 2;
    const bool rstrip =
        markers_strip && (marker || content == "</s>") && content != "<|endoftext|>";
    tokens.push_back({{"id", id},
                      {"content", content},
                      {"special", control || marker},
                      {"single_word", false},
                      {"lstrip", false},
                      {"rstrip", rstrip},
                      {"normalized", false}});
  }
  return tokens;
}

// The spelling of the "bos" or "eos" token; empty if there is none.
std::string token_for(const std::string& role, const GgufFile& file, const Vocabulary& vocabulary) {
  const std::optional<std::int64_t> id = file.integer(key(role + "_token_id"));
  if (!id || *id == -1 || *id == kNoToken) return {};
  expect(*id >= 0 && *id < vocabulary.size(), file, role + "_token_id", "is not in the vocabulary");
  return std::string(vocabulary.spelling(*id));
}

Json post_processor(const GgufFile& file, const Vocabulary& vocabulary, bool usually_adds_bos) {
  Json single = Json::array();
  Json special = Json::object();
  const auto add = [&](const std::string& role, bool usually) {
    const std::string token = token_for(role, file, vocabulary);
    if (token.empty() || !file.boolean(key("add_" + role + "_token")).value_or(usually)) return;
    single.push_back({{"SpecialToken", {{"id", token}, {"type_id", 0}}}});
    special[token] = {{"id", token},
                      {"ids", Json::array({vocabulary.find(token)})},
                      {"tokens", Json::array({token})}};
  };
  add("bos", usually_adds_bos);
  single.push_back({{"Sequence", {{"id", "A"}, {"type_id", 0}}}});
  add("eos", false);
  Json pair = single;
  pair.push_back({{"Sequence", {{"id", "B"}, {"type_id", 1}}}});
  return {{"type", "TemplateProcessing"},
          {"single", single},
          {"pair", pair},
          {"special_tokens", special}};
}

Json chat_settings(const GgufFile& file, const Vocabulary& vocabulary) {
  const std::string text = file.text("tokenizer.chat_template").value_or("");
  if (valid_length(text) != text.size()) {
    throw InputError(file.origin("tokenizer.chat_template"), "not valid UTF-8", kDamagedRemedy);
  }
  return {{"template", text},
          {"bos_token", token_for("bos", file, vocabulary)},
          {"eos_token", token_for("eos", file, vocabulary)}};
}

}  // namespace

Definition read_gguf_definition(const std::filesystem::path& path) {
  const GgufFile file(path);
  const GgufPipeline pipeline = read_gguf_pipeline(file);
  const auto settings = std::make_shared<Json>(Json::parse(pipeline.stages));
  std::vector<TokenType> types;
  Definition definition{path.string(), read_vocabulary(file, types), {}, settings};
  const Vocabulary& vocabulary = definition.vocabulary;

  if (pipeline.sentencepiece) {
    definition.merges = merges_by_score(file, vocabulary, types);
    const auto unknown = std::find(types.begin(), types.end(), TokenType::kUnknown);
    if (unknown != types.end()) {
      (*settings)["model"]["unk_token"] = std::string(vocabulary.spelling(unknown - types.begin()));
    }
  } else {
    expect(file.has(key("merges")), file, "merges", "is missing");
    for (const std::string& merge : file.texts(key("merges"))) definition.add_merge(merge);
  }
  (*settings)["added_tokens"] = added_tokens(file, vocabulary, types);
  (*settings)["post_processor"] = post_processor(file, vocabulary, pipeline.adds_bos);
  (*settings)["model"]["chat"] = chat_settings(file, vocabulary);
  return definition;
}

}  // namespace vp_npu::tokenizing
