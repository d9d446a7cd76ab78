#include "platform/runtime/tokenizer/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <new>
#include <pcre2.h>

#include "platform/runtime/tokenizer/field.hpp"

namespace vp_npu::tokenizing {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string describe(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

// PCRE2's \s also takes U+180E, which Unicode's White_Space does not.
std::string with_unicode_spaces(std::string_view expression) {
  constexpr bool kKnowsProperty = PCRE2_MAJOR > 10 || PCRE2_MINOR >= 40;
  if (!kKnowsProperty) return std::string(expression);
  std::string result;
  while (!expression.empty()) {
    const std::string_view item = expression.substr(0, expression[0] == '\\' ? 2 : 1);
    result += item == "\\s" ? "\\p{White_Space}" : item == "\\S" ? "\\P{White_Space}" : item;
    expression.remove_prefix(item.size());
  }
  return result;
}

std::string escaped(const std::string& literal) {
  std::string expression;
  for (const unsigned char byte : literal) {
    if (byte < 0x80 && std::ispunct(byte)) expression += '\\';
    expression += static_cast<char>(byte);
  }
  return expression;
}

// Room to back out of a run as long as the text, but not for exponential searches.
std::uint32_t step_limit(std::size_t text_bytes) {
  return std::min<std::uint64_t>(10'000'000 + 16 * std::uint64_t{text_bytes}, UINT32_MAX);
}

}  // namespace

struct Pattern::Compiled {
  Owned<pcre2_code> code;
  Origin origin;
};

Pattern::Pattern(std::string_view expression, const Origin& origin) {
  const std::string source = with_unicode_spaces(expression);
  int error = 0;
  PCRE2_SIZE offset = 0;
  constexpr std::uint32_t kOptions =
      PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C;
  Owned<pcre2_code> code(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.c_str()), source.size(),
                                       kOptions, &error, &offset, nullptr),
                         pcre2_code_free);
  if (!code) {
    throw InputError(origin, "not a regular expression (" + describe(error) + ")", kDamagedRemedy);
  }
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);  // if this fails, PCRE2 interprets
  compiled_ = std::make_shared<Compiled>(Compiled{std::move(code), origin});
}

Pattern Pattern::read(const Field& field) {
  const Field literal = field["String"];
  if (literal.present()) return Pattern(escaped(literal.text()), literal.origin());
  return Pattern(field["Regex"].text(), field["Regex"].origin());
}

std::vector<TextSpan> Pattern::find_all(std::string_view text) const {
  const Owned<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const Owned<pcre2_match_context> context(pcre2_match_context_create(nullptr),
                                           pcre2_match_context_free);
  if (!match || !context) throw std::bad_alloc();
  pcre2_set_match_limit(context.get(), step_limit(text.size()));

  std::vector<TextSpan> spans;
  for (std::size_t at = 0; at < text.size(); at = spans.back().end) {
    const auto search = [&](std::uint32_t options) {
      // Checking the rest of the text at every match would take quadratic time.
      return pcre2_match(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()),
                         text.size(), at, options | PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY,
                         match.get(), context.get());
    };
    int status = search(0);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT) status = search(PCRE2_NO_JIT);
    if (status == PCRE2_ERROR_NOMATCH) break;
    if (status < 0) {
      throw InputError(compiled_->origin, "gave up on this text (" + describe(status) + ")",
                       "simplify the expression or shorten the text");
    }
    const PCRE2_SIZE* found = pcre2_get_ovector_pointer(match.get());
    spans.push_back({found[0], found[1]});
  }
  return spans;
}

}  // namespace vp_npu::tokenizing
