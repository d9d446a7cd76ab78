#include "traces/names.hpp"

#include <fmt/core.h>

namespace vp_npu {

std::string operator_name(const Launch& launch, std::uint16_t id) {
  if (id < launch.operators.size() && !launch.operators[id].empty()) return launch.operators[id];
  return id == 0 ? "control" : fmt::format("operator_{}", id);
}

std::string escape_word(std::string_view text) {
  std::string word;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte > ' ' && byte <= '~' && byte != '\\') {
      word += character;
    } else {
      word += fmt::format("\\{:03o}", byte);
    }
  }
  return word;
}

}  // namespace vp_npu
