#include "platform/cli/job/compiled_lengths.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/workload/workload_keys.hpp"

namespace vp_npu {
namespace {

struct Lengths {
  std::int64_t prompt_tokens;
  std::int64_t new_tokens;
};

// Values out of range are left to the workload's checks.
Lengths wanted_lengths(const Workload& compiled, const ConfigurationRequest& request) {
  Lengths lengths{compiled.prompt_tokens, compiled.max_new_tokens};
  const auto apply = [&](const Settings& settings) {
    for (const Setting& setting : settings) {
      const auto* count = setting.value ? std::get_if<std::int64_t>(&*setting.value) : nullptr;
      if (count == nullptr || *count < 0 || *count > kMaxDimension) continue;
      if (setting.key == "prefill.prompt_tokens") lengths.prompt_tokens = *count;
      if (setting.key == "prefill.input_size_bytes") lengths.prompt_tokens = *count / kTokenIdBytes;
      if (setting.key == "decode.max_new_tokens") lengths.new_tokens = *count;
    }
  };
  for (const std::string& assignment : request.settings) apply(parse_assignment(assignment));
  apply(request.input);
  lengths.prompt_tokens =
      std::min(lengths.prompt_tokens, request.scored_tokens.value_or(lengths.prompt_tokens));
  return lengths;
}

}  // namespace

void check_compiled_lengths(const Workload& compiled, const Input& input, const Options& options) {
  const auto [prompt_tokens, new_tokens] = wanted_lengths(compiled, request_for(input, options));
  if (prompt_tokens > compiled.max_seq_len) {
    throw InputError({options.operand},
                     fmt::format("the prompt has {} tokens, and the streams were compiled for {}",
                                 prompt_tokens, compiled.max_seq_len),
                     "shorten the prompt, or compile again with a larger prefill.max_seq_len");
  }
  if (prompt_tokens + new_tokens > compiled.context_len) {
    throw InputError(
        {options.operand},
        fmt::format(
            "the prompt has {} tokens and {} new ones follow, but the cache was compiled for {}",
            prompt_tokens, new_tokens, compiled.context_len),
        fmt::format("shorten the prompt, lower decode.max_new_tokens to {}, or compile again with "
                    "a larger memory.context_len",
                    compiled.context_len - prompt_tokens));
  }
}

}  // namespace vp_npu
