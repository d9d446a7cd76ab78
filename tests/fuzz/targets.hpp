// What libFuzzer and the replay of the corpus both call.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "models/arch/config/input_error.hpp"
#include "tests/fuzz/input_files.hpp"

namespace vp_npu::test::fuzz {

// A target returns, or refuses its files with an InputError. Anything else is a fault.
using Target = void (*)(const InputFiles& files);

void fuzz_workload(const InputFiles& files);
void fuzz_stream(const InputFiles& files);
void fuzz_safetensors(const InputFiles& files);
void fuzz_gguf(const InputFiles& files);
void fuzz_tokenizer(const InputFiles& files);

// Null for an unknown name.
Target find_target(std::string_view name);

// The InputError's message, or none if the target accepts the input.
std::optional<std::string> refusal_of(Target target, std::string_view input);

// Throws std::logic_error unless the property holds.
void expect(bool holds, const std::string& property);

// For work on what was accepted, which may not be refused after all.
template <class Action>
auto expect_accepted(const char* what, Action&& action) try {
  return action();
} catch (const InputError& error) {
  throw std::logic_error(std::string(what) + " is refused: " + error.what());
}

}  // namespace vp_npu::test::fuzz
