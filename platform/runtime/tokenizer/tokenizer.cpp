#include "platform/runtime/tokenizer/tokenizer.hpp"

#include <algorithm>
#include <utility>

#include "compiler/checkpoint/gguf_file.hpp"
#include "platform/runtime/tokenizer/byte_spelling.hpp"
#include "platform/runtime/tokenizer/chat_format.hpp"
#include "platform/runtime/tokenizer/decoder.hpp"
#include "platform/runtime/tokenizer/encoder.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "tokenizer.json";
// BPE counts a word's symbols in 32 bits, and normalisation can lengthen a text fifteenfold.
constexpr std::size_t kMaxTextBytes = std::size_t{256} << 20;

tokenizing::Definition read_definition(const fs::path& path) {
  std::error_code ignored;
  if (is_gguf_file(path) || path.extension() == ".gguf")
    return tokenizing::read_gguf_definition(path);
  if (!fs::is_directory(path, ignored)) return tokenizing::read_json_definition(path);
  if (!Tokenizer::exists_in(path)) {
    throw InputError({path.string()}, "the folder has no tokenizer.json",
                     "download the model's, or name one with --tokenizer");
  }
  return tokenizing::read_json_definition(path / kFileName);
}

void check_text(const std::string& text) {
  if (text.size() > kMaxTextBytes) throw InputError({}, "the text is over 256 MiB", "shorten it");
  const std::size_t valid = tokenizing::valid_length(text);
  if (valid == text.size()) return;
  throw InputError({}, "the text is not valid UTF-8 at byte " + std::to_string(valid + 1),
                   "convert it to UTF-8");
}

}  // namespace

struct Tokenizer::Parts {
  explicit Parts(const fs::path& path)
      : definition(read_definition(path)),
        added(tokenizing::read_added_tokens(definition)),
        encoder(definition, added),
        decoder(definition.root()["decoder"]) {}

  std::string decode(std::uint32_t id, tokenizing::DecodeState& state) const {
    std::string spelling(definition.vocabulary.spelling(id));
    if (const auto found = added.find(id); found != added.end()) {
      const tokenizing::AddedToken& token = found->second;
      if (token.special) return {};
      // Such a token stands for what it matched, which may begin with a prepended space.
      spelling = token.normalized ? encoder.normalizer().apply(token.content) : token.content;
    }
    return spelling.empty() ? std::string() : decoder.push(spelling, state);
  }

  // As one text, because words and merges cross the edges of the turn.
  TokenIds encode_turn(const std::string& before, const std::string& text,
                       const tokenizing::ChatFormat& format) const {
    check_text(text);
    const std::string_view turn = format.trims ? tokenizing::jinja_trim(text) : text;
    return encoder.encode(before + std::string(turn) + format.after,
                          {before.size(), before.size() + turn.size()});
  }

  tokenizing::Definition definition;
  tokenizing::AddedTokens added;
  tokenizing::Encoder encoder;
  tokenizing::Decoder decoder;
};

Tokenizer::Tokenizer(const fs::path& path) : parts_(std::make_shared<Parts>(path)) {}

bool Tokenizer::exists_in(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return fs::exists(path / kFileName, ignored);
  if (is_gguf_file(path)) return GgufFile(path).has("tokenizer.ggml.tokens");
  return path.filename() == kFileName && fs::exists(path, ignored);
}

std::int64_t Tokenizer::size() const {
  const std::uint32_t past_added = parts_->added.empty() ? 0 : parts_->added.rbegin()->first + 1;
  return std::max(parts_->definition.vocabulary.size(), past_added);
}

TokenIds Tokenizer::special_tokens() const {
  TokenIds ids;
  for (const auto& [id, token] : parts_->added) {
    if (token.special) ids.push_back(id);
  }
  return ids;
}

TokenIds Tokenizer::encode(const std::string& text, bool add_special_tokens) const {
  check_text(text);
  TokenIds ids = parts_->encoder.encode(text);
  if (add_special_tokens) parts_->encoder.surround(ids);
  return ids;
}

TokenIds Tokenizer::encode_chat(const std::string& text, const std::string& family) const {
  const auto format = tokenizing::find_chat_format(parts_->definition, parts_->added, family);
  return parts_->encode_turn(format.before, text, format);
}

// The end of the answer is always encoded, so that what follows is not the start of a text.
TokenIds Tokenizer::encode_next_turn(const std::string& text, const std::string& family,
                                     bool has_ended) const {
  const auto format = tokenizing::find_chat_format(parts_->definition, parts_->added, family);
  TokenIds ids = parts_->encode_turn(format.end_of_turn + format.again, text, format);
  if (has_ended && !ids.empty()) ids.erase(ids.begin());
  return ids;
}

TokenIds Tokenizer::chat_stop_tokens(const std::string& family) const {
  const auto format = tokenizing::find_chat_format(parts_->definition, parts_->added, family);
  const std::string eos = parts_->definition.root()["model"]["chat"]["eos_token"].text_or("");
  TokenIds ids;
  for (const auto& [id, token] : parts_->added) {
    if (token.content == format.end_of_turn || token.content == eos) ids.push_back(id);
  }
  return ids;
}

std::string Tokenizer::decode(const TokenIds& ids) const {
  tokenizing::DecodeState state;
  std::string text;
  for (const std::uint32_t id : ids) text += parts_->decode(id, state);
  return text + parts_->decoder.finish(state);
}

std::string Tokenizer::spelling(std::uint32_t id) const {
  const auto found = parts_->added.find(id);
  if (found != parts_->added.end()) return found->second.content;
  const std::string bytes = parts_->decoder.bytes_of(parts_->definition.vocabulary.spelling(id));
  std::string text;
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::size_t valid = tokenizing::valid_length(rest);
    text += valid > 0 ? std::string(rest.substr(0, valid)) : tokenizing::to_byte_token(rest[0]);
    rest.remove_prefix(std::max<std::size_t>(valid, 1));
  }
  return text;
}

std::string Tokenizer::saved() const {
  return tokenizing::to_tokenizer_json(parts_->definition);
}

TextStream::TextStream(Tokenizer tokenizer, const TokenIds& prompt)
    : tokenizer_(std::move(tokenizer)) {
  for (const std::uint32_t id : prompt) push(id);
}

std::string TextStream::push(std::uint32_t id) {
  return tokenizer_.parts_->decode(id, state_);
}

std::string TextStream::finish() {
  return tokenizer_.parts_->decoder.finish(state_);
}

}  // namespace vp_npu
