#include "platform/runtime/tokenizer/normalizer.hpp"

#include "platform/runtime/tokenizer/pattern.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {
namespace {

Rewrite read_step(const Field& stage) {
  const std::string type = stage["type"].text();
  if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
    return [compatibility = type[2] == 'K', compose = type.back() == 'C'](std::string_view text) {
      return normal_form(text, compatibility, compose);
    };
  }
  if (type == "Prepend") {
    return [prefix = stage["prepend"].text()](std::string_view text) {
      return text.empty() ? std::string() : std::string(prefix).append(text);
    };
  }
  if (type == "Replace") return read_replacement(stage);
  stage["type"].unsupported({"NFC", "NFD", "NFKC", "NFKD", "Prepend", "Replace"});
}

}  // namespace

Rewrite read_replacement(const Field& stage) {
  return [pattern = Pattern::read(stage["pattern"]),
          content = stage["content"].text()](std::string_view text) {
    std::string result;
    std::size_t done = 0;
    for (const TextSpan match : pattern.find_all(text)) {
      result.append(part_of(text, {done, match.begin})).append(content);
      done = match.end;
    }
    result.append(text.substr(done));
    return result;
  };
}

Normalizer::Normalizer(const Field& field) {
  for (const Field& stage : field.stages("normalizers")) steps_.push_back(read_step(stage));
}

std::string Normalizer::apply(std::string_view text) const {
  std::string result(text);
  for (const Rewrite& step : steps_) result = step(result);
  return result;
}

}  // namespace vp_npu::tokenizing
