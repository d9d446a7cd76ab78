// Safetensors and GGUF files from the texts that input_files.hpp describes. Any text gives a file.
#pragma once

#include <string>

namespace vp_npu::test::fuzz {

std::string write_gguf(const std::string& text);

// Leaves the header's length 0, so that the header can still be mutated.
std::string write_safetensors(const std::string& text);
// Fills in a length of 0.
std::string with_header_length(std::string file);

}  // namespace vp_npu::test::fuzz
