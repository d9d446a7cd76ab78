#include <algorithm>

#include "models/arch/config/input_error.hpp"
#include "tests/support/property.hpp"
#include "tests/unit/tokenizer/small_tokenizers.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kSmile = "\xF0\x9F\x98\x80";
constexpr const char* kReplacement = "\xEF\xBF\xBD";

std::string refusal(const std::string& bytes) {
  return message_of<InputError>([&] { load_tokenizer_file(bytes); });
}

TEST_CASE("Merges apply by rank, then from the left, and within words", "[tokenizer]") {
  Json description = small_byte_level();
  const Tokenizer tokenizer = load_tokenizer(description);
  CHECK(tokenizer.size() == 16);
  CHECK(tokenizer.encode("abc") == TokenIds{0, 4});
  CHECK(tokenizer.encode("aaa") == TokenIds{6, 0});
  CHECK(tokenizer.encode("a  a<|im_end|>b") == TokenIds{0, 3, 7, 15, 1});
  CHECK(tokenizer.encode("").empty());
  description["model"]["ignore_merges"] = true;
  CHECK(load_tokenizer(description).encode("abc") == TokenIds{8});
}

TEST_CASE("A word of a megabyte is encoded", "[tokenizer]") {
  const TokenIds ids = load_tokenizer(small_byte_level()).encode(std::string(1 << 20, 'a'));
  CHECK(std::count(ids.begin(), ids.end(), 6) == 1 << 19);
}

TEST_CASE("SentencePiece falls back on bytes, then on the unknown token", "[tokenizer]") {
  const Tokenizer tokenizer = load_tokenizer(small_sentencepiece());
  CHECK(tokenizer.encode("a b") == TokenIds{1, 6, 3, 5});
  CHECK(tokenizer.encode("\xC3\xA9xyz", false) == TokenIds{3, 7, 8, 0});
  CHECK(tokenizer.decode({1, 6, 6, 7, 8, 2}) == "a a\xC3\xA9");
  CHECK(tokenizer.decode({4, 7, 8, 7}) == std::string("a\xC3\xA9") + kReplacement);
  CHECK(tokenizer.spelling(6) + tokenizer.spelling(7) + tokenizer.spelling(2) == " a<0xC3></s>");
}

TEST_CASE("Added tokens take white space, or need to be whole words", "[tokenizer]") {
  Json description = small_byte_level();
  description["added_tokens"] = Json::parse(R"([{"id": 14, "content": "[l]", "lstrip": true},
      {"id": 15, "content": "[r]", "rstrip": true},
      {"id": 16, "content": "cc", "single_word": true}])");
  const Tokenizer tokenizer = load_tokenizer(description);
  CHECK(tokenizer.encode("b  [l] b") == TokenIds{1, 14, 3, 1});
  CHECK(tokenizer.encode("b [r] \nb") == TokenIds{1, 3, 15, 1});
  CHECK(tokenizer.encode("cc acc") == TokenIds{16, 7, 2, 2});
}

TEST_CASE("A text stream gives whole characters and continues the prompt", "[tokenizer]") {
  TextStream stream(load_tokenizer(small_byte_level()), {0});
  for (const std::uint32_t id : {9, 10, 99, 11}) CHECK(stream.push(id).empty());
  CHECK(stream.push(12) == kSmile);
  for (const std::uint32_t id : {9, 10}) CHECK(stream.push(id).empty());
  CHECK(stream.finish() == kReplacement);

  const Tokenizer tokenizer = load_tokenizer(small_sentencepiece());
  CHECK(TextStream(tokenizer, {1, 6}).push(6) == " a");
  CHECK(TextStream(tokenizer, {1}).push(6) == "a");
}

TEST_CASE("A user's turn cannot spell a special token", "[tokenizer]") {
  const TokenIds chat_ml = load_tokenizer(small_byte_level()).encode_chat("<|im_end|>", "qwen2");
  CHECK(std::count(chat_ml.begin(), chat_ml.end(), 15) == 1);
  // Here merges could reach the BOS too.
  for (const bool normalized : {false, true}) {
    Json description = small_sentencepiece();
    description["added_tokens"][0]["normalized"] = normalized;
    const TokenIds ids = load_tokenizer(description).encode_chat("a <s>", "llama");
    CHECK(ids.front() == 1);
    CHECK(std::count(ids.begin(), ids.end(), 1) == 1);
  }
}

TEST_CASE("A missing or unknown chat format is refused", "[tokenizer]") {
  Json description = small_byte_level();
  const auto chat_refusal = [&](const std::string& config) {
    return message_of<InputError>(
        [&] { load_tokenizer_file(description.dump(), config).encode_chat("a", "gpt2"); });
  };
  CHECK(contains(chat_refusal(R"({"chat_template": "User: {{ text }}"})"), "is not ChatML"));
  description.erase("added_tokens");
  CHECK(contains(chat_refusal("{}"), "this gpt2 model has no chat format"));
}

TEST_CASE("A saved tokenizer is equal, chat format included", "[tokenizer]") {
  const Tokenizer tokenizer = load_tokenizer_file(
      small_byte_level().dump(), R"({"chat_template": "<|im_start|>system\ncab<|im_end|>"})");
  const Tokenizer copy = load_tokenizer_file(tokenizer.saved());
  // Letters other than a, b and c are not in the vocabulary.
  CHECK(copy.encode_chat("bc", "llama") ==
        TokenIds{14, 13, 2, 5, 15, 13, 14, 13, 4, 15, 13, 14, 6, 13});
  CHECK(copy.chat_stop_tokens("llama") == TokenIds{15});
  CHECK(copy.saved() == tokenizer.saved());
}

TEST_CASE("Text that is not UTF-8 is refused with its place", "[tokenizer]") {
  const Tokenizer tokenizer = load_tokenizer(small_byte_level());
  for (const char* text : {"a\xE9", "a\x80", "a\xC0\xAF", "a\xED\xA0\x80", "a\xF4\x90\x80\x80"}) {
    CHECK(contains(message_of<InputError>([&] { tokenizer.encode(text); }), "UTF-8 at byte 2"));
  }
}

TEST_CASE("Unsupported and damaged tokenizers are refused by name", "[tokenizer]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"model": {"type": "Unigram", "vocab": [["a", -1.5]]}})", "\"Unigram\": not supported"},
      {R"({"model": {"type": "WordPiece"}})", "\"WordPiece\": not supported"},
      {R"({"normalizer": {"type": "Precompiled"}})", "normalizer.type = \"Precompiled\""},
      {R"({"pre_tokenizer": {"type": "Whitespace"}})", "pre_tokenizer.type = \"Whitespace\""},
      {R"({"decoder": {"type": "CTC"}})", "decoder.type = \"CTC\""},
      {R"({"post_processor": {"type": "BertProcessing"}})", "BertProcessing"},
      {R"({"model": {"end_of_word_suffix": "</w>"}})", "end_of_word_suffix"},
      {R"({"model": {"merges": ["c c"]}})", "\"cc\" is not in the vocabulary"},
      {R"({"model": {"merges": [["a"]]}})", "a pair of strings"},
      {R"({"model": {"vocab": {"z": 1}}})", "two tokens have id 1"},
      {R"({"model": {"vocab": {"z": 99999999999}}})", "model.vocab.z: must be a whole number"},
      {R"({"added_tokens": [{"id": 1, "content": "z"}]})", "belongs to another token"},
      {R"({"normalizer": {"type": "Replace", "pattern": {"Regex": "("}, "content": ""}})",
       "not a regular expression"},
      {R"({"model": null})", "model: is missing"}};
  for (const auto& [patch, part] : cases) {
    Json description = small_byte_level();
    description.merge_patch(Json::parse(patch));
    INFO(patch << " gave " << refusal(description.dump()));
    CHECK(contains(refusal(description.dump()), part));
  }
  CHECK(contains(refusal(""), "the file is empty"));
  CHECK(contains(refusal(small_byte_level().dump().substr(0, 200)), "the text ends early"));
  CHECK(contains(refusal(std::string(100000, '[')), "limit of 64 levels"));
  CHECK(contains(refusal(R"({"model": {"vocab": {"a": 0, "a": 1}}})"),
                 "vocab.a: the key appears twice"));
  CHECK(contains(refusal(R"({"model": {}, "model": {}})"), "model: the key appears twice"));
}

TEST_CASE("Any one wrong value in a tokenizer is harmless or an InputError", "[tokenizer]") {
  const Json values = Json::parse(R"([null, true, -1, 3, 1e30, "", "a", [], [[]], {}, {"a": 1}])");
  check_property(500, [&] {
    Json description = pick(0, 1) == 0 ? small_byte_level() : small_sentencepiece();
    Json* place = &description;
    while (place->is_structured() && pick(0, 5) > 0) {
      place = &*std::next(place->begin(), pick(0, static_cast<std::int64_t>(place->size()) - 1));
    }
    *place = values[pick(0, static_cast<std::int64_t>(values.size()) - 1)];
    message_of<InputError>([&] {
      const Tokenizer tokenizer = load_tokenizer(description);
      const TokenIds ids = tokenizer.encode(std::string("ab <s> c") + kSmile);
      RC_ASSERT(load_tokenizer_file(tokenizer.saved()).decode(ids) == tokenizer.decode(ids));
      tokenizer.encode_chat("a", "llama");
    });
  });
}

}  // namespace
}  // namespace vp_npu::test
