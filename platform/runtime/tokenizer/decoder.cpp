#include "platform/runtime/tokenizer/decoder.hpp"

#include "platform/runtime/tokenizer/byte_spelling.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {

constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";

Decoder::Decoder(const Field& field) : separate_with_spaces_(!field.present()) {
  bool fused = false;
  for (const Field& stage : field.stages("decoders")) {
    const std::string type = stage["type"].text();
    // Only this order can be decoded without waiting for the end of the text.
    const auto expect_order = [&](bool holds) {
      if (holds) return;
      throw InputError(stage["type"].origin(), "not supported at this place",
                       "use the order Replace, Metaspace, ByteFallback or ByteLevel, Fuse, Strip");
    };
    const bool still_spellings = !fused && bytes_ == Bytes::kNone;
    if (type == "Replace") {
      expect_order(still_spellings && !metaspace_);
      replacements_.push_back(read_replacement(stage));
    } else if (type == "Metaspace") {
      expect_order(still_spellings && !metaspace_);
      metaspace_.emplace(stage);
    } else if (type == "ByteLevel" || type == "ByteFallback") {
      expect_order(still_spellings);
      fused = type == "ByteLevel";
      bytes_ = fused ? Bytes::kByteLevel : Bytes::kFallback;
    } else if (type == "Fuse") {
      fused = true;
    } else if (type == "Strip") {
      expect_order(fused && strip_count_ == 0);
      read_strip(stage);
    } else {
      stage["type"].unsupported(
          {"ByteLevel", "Replace", "Metaspace", "ByteFallback", "Fuse", "Strip"});
    }
  }
}

void Decoder::read_strip(const Field& stage) {
  if (stage["stop"].id() != 0) stage["stop"].unsupported({"0"});
  strip_character_ = stage["content"].text();
  strip_count_ = stage["start"].id();
}

std::string Decoder::push(std::string_view spelling, DecodeState& state) const {
  if (separate_with_spaces_ && state.seen_token) state.unfinished += ' ';
  state.unfinished += bytes_of(spelling, !state.seen_token);
  state.seen_token = true;
  return take_characters(state, false);
}

std::string Decoder::finish(DecodeState& state) const {
  return take_characters(state, true);
}

std::string Decoder::bytes_of(std::string_view spelling, bool first) const {
  std::string text = rewritten(spelling, replacements_);
  if (metaspace_) {
    const bool prepended = first && metaspace_->prepend != Metaspace::Prepend::kNever;
    text = replace_all(text, metaspace_->mark, prepended ? "" : " ");
  }
  if (bytes_ == Bytes::kByteLevel) return from_byte_level(text).value_or(text);
  const std::optional<char> byte = from_byte_token(text);
  return bytes_ == Bytes::kFallback && byte ? std::string(1, *byte) : text;
}

std::string Decoder::take_characters(DecodeState& state, bool at_end) const {
  using State = ScannedCharacter::State;
  std::string text;
  std::string_view rest = state.unfinished;
  while (!rest.empty()) {
    ScannedCharacter next = scan_character(rest);
    if (next.state == State::kUnfinished && !at_end) break;
    const bool valid = next.state == State::kValid;
    // SentencePiece replaces each bad byte, and byte-level decoders each broken character.
    if (!valid && bytes_ == Bytes::kFallback) next.size_bytes = 1;
    const std::string_view character =
        valid ? rest.substr(0, next.size_bytes) : kReplacementCharacter;
    rest.remove_prefix(next.size_bytes);
    if (!state.seen_text && state.stripped < strip_count_ && character == strip_character_) {
      ++state.stripped;
    } else {
      state.seen_text = true;
      text += character;
    }
  }
  state.unfinished.erase(0, state.unfinished.size() - rest.size());
  return text;
}

}  // namespace vp_npu::tokenizing
