// The keys that say among which tokens, and along how many beams, a model searches.
#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <numeric>

#include "compiler/workload/free_forms.hpp"
#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_keys.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::json;

std::vector<std::uint32_t> read_subset(WorkloadValues& values, const Workload& workload) {
  const char* key = "decode.vocab_subset";
  if (!values.has(key)) return {};
  if (workload.all_logits) refuse_pair(values, key, "prefill.logits");
  const Setting setting = values.setting(key);
  const Json given = json_of(setting);
  const std::int64_t vocabulary = workload.model.vocab_size;
  if (given.is_number_integer() && given >= 1 && given <= vocabulary) {
    // Byte-pair encoding numbers its tokens as it merges them, the most frequent first.
    std::vector<std::uint32_t> first(given.get<std::size_t>());
    std::iota(first.begin(), first.end(), 0);
    return first;
  }
  const auto is_token = [&](const Json& item) {
    return item.is_number_integer() && item >= 0 && item < vocabulary;
  };
  if (given.is_array() && !given.empty() && std::all_of(given.begin(), given.end(), is_token))
    return given;
  throw InputError(setting.origin,
                   fmt::format("this names no tokens of the model's {}", vocabulary),
                   fmt::format("use a count from 1 to {}, or a list of ids from 0 to {}",
                               vocabulary, vocabulary - 1));
}

std::int64_t read_beams(WorkloadValues& values, const Workload& workload) {
  const char* key = "decode.beam_size";
  const std::int64_t beams = values.integer(key);
  if (beams == 1) return beams;
  if (workload.max_new_tokens == 0) refuse_pair(values, key, "decode.max_new_tokens");
  if (!workload.sampling.is_greedy()) refuse_pair(values, key, "decode.sampling.temperature");
  if (workload.smart_mask) refuse_pair(values, key, "memory.kv_cache_layout");
  if (beams * workload.batch > kMostSequences) {
    throw InputError(values.origin(key),
                     fmt::format("with {} there are over {} sequences",
                                 describe(values.origin("decode.batch")), kMostSequences),
                     "lower one of the two");
  }
  return beams;
}

}  // namespace

void read_search(WorkloadValues& values, Workload& workload) {
  workload.vocab_subset = read_subset(values, workload);
  workload.beam_size = read_beams(values, workload);
}

}  // namespace vp_npu
