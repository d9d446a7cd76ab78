// Loads a tokenizer, encodes and decodes the file "text", and does the same with a saved copy.
#include <algorithm>

#include "platform/runtime/tokenizer/tokenizer.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test::fuzz {
namespace {

constexpr std::int64_t kMostSpelledTokens = 64;

bool is_utf8(const std::string& text) {
  return tokenizing::valid_length(text) == text.size();
}

void check_decoding(const Tokenizer& tokenizer, const TokenIds& ids) {
  const std::string text = tokenizer.decode(ids);
  TextStream stream(tokenizer, {});
  std::string streamed;
  for (const std::uint32_t id : ids) {
    const std::string part = stream.push(id);
    expect(is_utf8(part) && is_utf8(tokenizer.spelling(id)), "decoded text is UTF-8");
    streamed += part;
  }
  expect(streamed + stream.finish() == text, "streaming gives the same text");
}

void check_ids(const Tokenizer& tokenizer, const TokenIds& ids) {
  const auto is_known = [&](std::uint32_t id) { return id < tokenizer.size(); };
  expect(std::all_of(ids.begin(), ids.end(), is_known), "ids are below the tokenizer's size");
}

}  // namespace

void fuzz_tokenizer(const InputFiles& files) {
  const Workspace folder;
  write_files(files,
              {"tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "model.gguf"},
              folder);
  const Tokenizer tokenizer(folder.path() / (folder.has("model.gguf") ? "model.gguf" : ""));

  // A model may emit any ids, and one beyond the vocabulary too.
  TokenIds any(std::min(tokenizer.size(), kMostSpelledTokens) + 1);
  for (std::size_t place = 0; place < any.size(); ++place) any[place] = tokenizer.size() - place;
  check_decoding(tokenizer, any);

  const std::string text = content_of(files, "text");
  const TokenIds ids = tokenizer.encode(text);
  check_ids(tokenizer, ids);
  check_decoding(tokenizer, ids);

  folder.write("saved.json", tokenizer.saved());
  const TokenIds again = expect_accepted(
      "a saved tokenizer", [&] { return Tokenizer(folder.path() / "saved.json").encode(text); });
  expect(again == ids, "a saved tokenizer gives the same ids");

  check_ids(tokenizer, tokenizer.encode_chat(text, "llama"));
  check_ids(tokenizer, tokenizer.encode_next_turn(text, "llama", /*has_ended=*/true));
  check_ids(tokenizer, tokenizer.chat_stop_tokens("llama"));
}

}  // namespace vp_npu::test::fuzz
