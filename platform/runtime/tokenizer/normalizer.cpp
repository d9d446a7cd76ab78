#include "platform/runtime/tokenizer/normalizer.hpp"

#include "platform/runtime/tokenizer/pattern.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {
namespace {

// NFKC and marks for the spaces can lengthen a text thirteenfold.
constexpr std::size_t kMostGrowth = 15;
constexpr std::size_t kMostAddedBytes = 1024;

void check_growth(std::size_t size_bytes, std::size_t most_bytes, const Origin& origin) {
  if (size_bytes <= most_bytes) return;
  throw InputError(origin, "makes the text over " + std::to_string(kMostGrowth) + " times as long",
                   kDamagedRemedy);
}

Rewrite read_step(const Field& stage) {
  const std::string type = stage["type"].text();
  if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
    return [compatibility = type[2] == 'K', compose = type.back() == 'C', origin = stage.origin()](
               std::string_view text, std::size_t most_bytes) {
      std::string result = normal_form(text, compatibility, compose);
      check_growth(result.size(), most_bytes, origin);
      return result;
    };
  }
  if (type == "Prepend") {
    return [prefix = stage["prepend"].text(), origin = stage.origin()](std::string_view text,
                                                                       std::size_t most_bytes) {
      check_growth(prefix.size() + text.size(), most_bytes, origin);
      return text.empty() ? std::string() : std::string(prefix).append(text);
    };
  }
  if (type == "Replace") return read_replacement(stage);
  stage["type"].unsupported({"NFC", "NFD", "NFKC", "NFKD", "Prepend", "Replace"});
}

}  // namespace

Rewrite read_replacement(const Field& stage) {
  return [pattern = Pattern::read(stage["pattern"]), content = stage["content"].text(),
          origin = stage.origin()](std::string_view text, std::size_t most_bytes) {
    std::string result;
    std::size_t done = 0;
    for (const TextSpan match : pattern.find_all(text)) {
      result.append(part_of(text, {done, match.begin})).append(content);
      check_growth(result.size(), most_bytes, origin);
      done = match.end;
    }
    result.append(text.substr(done));
    check_growth(result.size(), most_bytes, origin);
    return result;
  };
}

Normalizer::Normalizer(const Field& field) {
  for (const Field& stage : field.stages("normalizers")) steps_.push_back(read_step(stage));
}

std::string rewritten(std::string_view text, const std::vector<Rewrite>& steps) {
  std::string result(text);
  for (const Rewrite& step : steps)
    result = step(result, kMostGrowth * text.size() + kMostAddedBytes);
  return result;
}

}  // namespace vp_npu::tokenizing
