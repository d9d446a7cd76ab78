#include <algorithm>
#include <fmt/core.h>

#include "compiler/workload/section_readers.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kUsualChunk = 32;
constexpr const char* kChunkKey = "prefill.chunk_tokens";
constexpr const char* kContextKey = "memory.context_len";

void refuse_other_layouts_keys(const WorkloadValues& values) {
  const auto refuse = [&](const char* key, const char* reason) {
    throw InputError(
        values.origin(key),
        fmt::format("{} {}", describe(values.origin("memory.kv_cache_layout")), reason),
        "remove the key, or use the static layout");
  };
  if (!values.flag("prefill.kv_cache_write"))
    refuse("prefill.kv_cache_write", "attends to a cache in every pass");
  if (values.find<std::int64_t>("decode.kv_read_stride_bytes"))
    refuse("decode.kv_read_stride_bytes", "stores keys transposed, not in blocks of positions");
}

}  // namespace

void read_smart_mask(WorkloadValues& values, const Workload& workload) {
  refuse_other_layouts_keys(values);
  const std::int64_t longest = workload.max_seq_len;
  if (values.integer(kChunkKey) == 0) {
    const auto given = values.find<std::int64_t>(kContextKey);
    const std::int64_t room = given ? std::min(longest, *given - longest) : longest;
    values.settle(kChunkKey, std::clamp<std::int64_t>(room, 1, kUsualChunk));
  }
  const std::int64_t chunk = values.integer(kChunkKey);
  values.assume(kContextKey, longest + std::max(chunk, workload.max_new_tokens));
  const std::int64_t context = values.integer(kContextKey);
  if (context < longest + chunk) {
    throw InputError(
        values.origin(kContextKey),
        fmt::format("smart_mask leaves {} of it to the chunk ({}), so a prompt can have {} tokens, "
                    "not prefill.max_seq_len = {}",
                    chunk, kChunkKey, std::max<std::int64_t>(0, context - chunk), longest),
        fmt::format("raise it to {}, or lower those", longest + chunk));
  }
  const std::int64_t learned = workload.model.learned_positions ? workload.model.max_positions : 0;
  if (learned != 0 && context > learned) {
    throw InputError(values.origin(kContextKey),
                     "smart_mask needs a learned position for all of it, and " +
                         describe(values.origin("model.max_positions")),
                     fmt::format("lower it to {}, or use the static layout", learned));
  }
}

}  // namespace vp_npu
