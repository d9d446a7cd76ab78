#include <algorithm>
#include <fmt/core.h>

#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_keys.hpp"

namespace vp_npu {
namespace {

// Two keys give the prompt's length. The later layer wins, and within one layer they must agree.
std::int64_t read_prompt_tokens(WorkloadValues& values, std::int64_t max_seq_len) {
  const Setting bytes = values.setting("prefill.input_size_bytes");
  const Setting tokens = values.setting("prefill.prompt_tokens");
  const std::optional<std::int64_t> byte_count = values.find<std::int64_t>(bytes.key);
  if (byte_count.value_or(0) % kTokenIdBytes != 0) {
    throw InputError(bytes.origin, "the prompt is made of 4-byte token ids",
                     "give a multiple of 4, or use prefill.prompt_tokens");
  }
  const bool by_bytes = bytes.layer > tokens.layer;
  const Setting& winner = by_bytes ? bytes : tokens;
  const std::int64_t length = by_bytes
                                  ? values.integer(bytes.key) / kTokenIdBytes
                                  : values.find<std::int64_t>(tokens.key).value_or(max_seq_len);
  if (byte_count && tokens.value && *byte_count != kTokenIdBytes * values.integer(tokens.key)) {
    if (bytes.layer == tokens.layer) {
      throw InputError(tokens.origin, "it contradicts " + describe(bytes.origin),
                       "remove one of them; a token takes 4 bytes");
    }
    values.given().supersede(by_bytes ? tokens.key : bytes.key, winner);
  }
  if (length > max_seq_len) {
    throw InputError(winner.origin,
                     fmt::format("a prompt of {} tokens is longer than {}", length,
                                 describe(values.origin("prefill.max_seq_len"))),
                     "lower prefill.prompt_tokens, or raise prefill.max_seq_len");
  }
  // Either key then leads to the one that the user wrote.
  values.settle(tokens.key, length, winner.value ? &winner.origin : nullptr);
  values.settle(bytes.key, length * kTokenIdBytes, winner.value ? &winner.origin : nullptr);
  return length;
}

// Past its last position a rotary model computes nonsense, which does a timing run no harm.
void check_positions(WorkloadValues& values, const Workload& workload) {
  const std::int64_t limit = workload.model.max_positions;
  if (limit == 0 || workload.prompt_tokens + workload.max_new_tokens <= limit) return;
  const bool prompt_fits = workload.prompt_tokens <= limit;
  const std::string problem = fmt::format(
      "a prompt of {} tokens{} is longer than the model's context, {}", workload.prompt_tokens,
      prompt_fits ? fmt::format(" with {} new ones", workload.max_new_tokens) : "",
      describe(values.origin("model.max_positions")));
  if (!workload.has_weights && !workload.model.learned_positions) return values.notice(problem);
  throw InputError(values.origin(prompt_fits ? "decode.max_new_tokens" : "prefill.prompt_tokens"),
                   problem,
                   prompt_fits ? fmt::format("lower it to {}", limit - workload.prompt_tokens)
                               : "shorten the prompt");
}

}  // namespace

void read_lengths(WorkloadValues& values, Workload& workload) {
  workload.max_seq_len = values.integer("prefill.max_seq_len");
  workload.prompt_tokens = read_prompt_tokens(values, workload.max_seq_len);
  workload.max_new_tokens = values.integer("decode.max_new_tokens");
  workload.all_logits = values.text("prefill.logits") == "all";
  check_positions(values, workload);

  workload.smart_mask = values.text("memory.kv_cache_layout") == "smart_mask";
  if (workload.smart_mask) {
    read_smart_mask(values, workload);
  } else if (values.integer("prefill.chunk_tokens") > workload.max_seq_len) {
    values.notice(fmt::format("{} is cut to prefill.max_seq_len = {}",
                              describe(values.origin("prefill.chunk_tokens")),
                              workload.max_seq_len));
    values.settle("prefill.chunk_tokens", workload.max_seq_len);
  }
  workload.chunk_tokens = values.integer("prefill.chunk_tokens");

  values.assume("memory.context_len", workload.max_seq_len + workload.max_new_tokens);
  workload.context_len = values.integer("memory.context_len");
  if (workload.context_len > kMaxDimension) {
    throw InputError(values.origin("decode.max_new_tokens"),
                     fmt::format("with prefill.max_seq_len = {} the context is over {} tokens",
                                 workload.max_seq_len, kMaxDimension),
                     "lower one of them");
  }
  const std::int64_t needed =
      std::max(workload.max_seq_len, workload.prompt_tokens + workload.max_new_tokens);
  if (workload.context_len < needed) {
    throw InputError(
        values.origin("memory.context_len"),
        fmt::format("the cache must hold prefill.max_seq_len = {}, and the prompt's {} tokens "
                    "with decode.max_new_tokens = {}",
                    workload.max_seq_len, workload.prompt_tokens, workload.max_new_tokens),
        fmt::format("raise it to {}, or lower those", needed));
  }
}

}  // namespace vp_npu
