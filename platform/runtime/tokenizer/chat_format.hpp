#pragma once

#include <string>
#include <string_view>

#include "platform/runtime/tokenizer/added_tokens.hpp"

namespace vp_npu::tokenizing {

// The text around a user's turn, up to where the model answers.
struct ChatFormat {
  std::string before;
  std::string after;
  std::string end_of_turn;  // a token
  std::string again;        // in place of `before`, after that token
  bool trims = false;       // whether white space around the user's text is dropped
};

// Recognises the format from the markers in the model's chat template, which is not executed, or
// without a template from its added tokens. An unknown format is an InputError.
ChatFormat find_chat_format(const Definition& definition, const AddedTokens& added,
                            const std::string& family);

// Jinja's white space is Unicode's and the ASCII separators U+001C to U+001F.
std::string_view jinja_trim(std::string_view text);

}  // namespace vp_npu::tokenizing
