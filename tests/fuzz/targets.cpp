#include "tests/fuzz/targets.hpp"

namespace vp_npu::test::fuzz {

Target find_target(std::string_view name) {
  if (name == "workload") return fuzz_workload;
  if (name == "stream") return fuzz_stream;
  if (name == "safetensors") return fuzz_safetensors;
  if (name == "gguf") return fuzz_gguf;
  return name == "tokenizer" ? fuzz_tokenizer : nullptr;
}

std::optional<std::string> refusal_of(Target target, std::string_view input) {
  try {
    target(built(split_files(input)));
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

void expect(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error("this does not hold: " + property);
}

}  // namespace vp_npu::test::fuzz
