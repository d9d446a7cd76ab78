#include <algorithm>
#include <fmt/core.h>

#include "compiler/workload/section_readers.hpp"

namespace vp_npu {

SamplingRule read_sampling(WorkloadValues& values, std::int64_t vocab_size) {
  const std::string section = "decode.sampling.";
  const bool asked = values.has(section + "top_k") || values.has(section + "top_p") ||
                     values.has(section + "seed");
  values.assume(section + "temperature", asked ? 1.0 : 0.0);
  SamplingRule rule{values.real(section + "temperature")};
  if (rule.is_greedy()) {
    for (const char* name : {"top_k", "top_p", "seed"})
      values.ignore(section + name, section + "temperature is 0");
    return rule;
  }

  values.assume(section + "top_k", std::int64_t{0});
  values.assume(section + "top_p", 1.0);
  values.assume(section + "seed", std::int64_t{0});
  rule.top_p = values.real(section + "top_p");
  rule.seed = values.integer(section + "seed");
  rule.top_k = values.integer(section + "top_k");
  rule.nucleus_of_all = rule.top_k == 0 && rule.top_p < 1;
  rule.candidates = std::min(vocab_size, rule.nucleus_of_all ? kNucleusCandidates : rule.top_k);
  if (rule.nucleus_of_all && rule.candidates < vocab_size) {
    values.notice(fmt::format("{} keeps at most the {} likeliest tokens; top_k sets another limit",
                              describe(values.origin(section + "top_p")), rule.candidates));
  }
  return rule;
}

}  // namespace vp_npu
