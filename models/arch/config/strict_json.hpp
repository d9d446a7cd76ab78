#pragma once

#include <string>

namespace vp_npu {

// Blanks out comments, trailing commas and odd spaces, and multiplies out integer products, in
// decoded text. Everything else keeps its line and column, so that a parser's errors point into the
// original. What cannot be rewritten, such as an open comment or a product that overflows, is left
// for the parser to refuse.
std::string to_strict_json(std::string text);

}  // namespace vp_npu
