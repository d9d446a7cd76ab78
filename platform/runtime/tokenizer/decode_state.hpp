#pragma once

#include <cstddef>
#include <string>

namespace vp_npu::tokenizing {

// What a decoder remembers from one token to the next.
struct DecodeState {
  std::string unfinished;  // the first bytes of a character
  bool seen_token = false;
  bool seen_text = false;
  std::size_t stripped = 0;  // leading characters
};

}  // namespace vp_npu::tokenizing
