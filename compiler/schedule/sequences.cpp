#include "compiler/schedule/sequences.hpp"

#include <utility>

#include "compiler/memory/cache_layout.hpp"
#include "firmware/parameter_block.h"
#include "models/arch/isa/address_map.hpp"

namespace vp_npu {

Sequences::Sequences(Program& program, const Core& core, const Graph& graph, Expr first,
                     std::int64_t count)
    : program_(program), core_(core), graph_(graph), first_(std::move(first)), count_(count) {}

Expr Sequences::field(const Expr& sequence, std::int64_t offset) const {
  return parameter(VP_NPU_PARAM_SEQUENCE + offset) + (first_ + sequence) * VP_NPU_SEQUENCE_BYTES;
}

Expr Sequences::load(const Expr& sequence, std::int64_t offset, std::int64_t bytes) const {
  return program_.load(field(sequence, offset), bytes);
}

Place Sequences::place_of(const Expr& sequence) const {
  const Expr kv_cache = graph_.cache.in_sram
                            ? program_.load_on_chip_base(parameter(VP_NPU_PARAM_SRAM_CACHE)) +
                                  core_address(0, 0) +
                                  (first_ + sequence) * sequence_cache_bytes(graph_)
                            : load(sequence, VP_NPU_SEQUENCE_KV_CACHE, kAddressBytes);
  const Expr position = load(sequence, VP_NPU_SEQUENCE_POSITION);
  // A sequence that is done still has a row in each step, even if its cache is full.
  if (count_ > 1) program_.limit(position, graph_.cache.positions - 1);
  return {kv_cache, position - sequence};
}

// The cache counts only what has been written to it, so a fault leaves the position as it was.
void Sequences::commit(const Expr& position) const {
  program_.wait_for_all();
  if (core_.leads()) program_.store(field(0, VP_NPU_SEQUENCE_POSITION), position, kWordBytes);
}

void Sequences::start_step(const Expr& stop_tokens) const {
  if (!core_.leads()) return;
  each_running([&](const Expr& sequence) {
    const Expr token = load(sequence, VP_NPU_SEQUENCE_NEXT_TOKEN);
    program_.write_token(token + number_of(sequence) * (1 << VP_NPU_TOKEN_BITS));
    const Expr stops = program_.counter(0);
    program_.loop(stop_tokens, [&](const Expr& index) {
      const Expr stop =
          program_.load(parameter(VP_NPU_PARAM_STOP_TOKENS) + index * kWordBytes, kWordBytes);
      const Expr below = program_.less(token, stop);
      program_.assign(stops, program_.max(stops, 1 - below - program_.less(stop, token)));
    });
    program_.store(field(sequence, VP_NPU_SEQUENCE_STOPPING), stops, kWordBytes);
  });
}

void Sequences::end_step() const {
  if (!core_.leads())
    program_.wait(kVectorQueue, {shared_semaphore(Shared::kCommitted, core_.number()), 1});
  program_.wait_for_all();
  if (core_.leads()) {
    each_running([&](const Expr& sequence) {
      const Expr position = load(sequence, VP_NPU_SEQUENCE_POSITION);
      program_.store(field(sequence, VP_NPU_SEQUENCE_POSITION), position + 1, kWordBytes);
      const Expr end = load(sequence, VP_NPU_SEQUENCE_END);
      const Expr has_end = program_.less(0, end);
      const Expr ends = has_end - program_.less(position + 1, end);
      program_.store(field(sequence, VP_NPU_SEQUENCE_DONE),
                     program_.max(ends, load(sequence, VP_NPU_SEQUENCE_STOPPING)), kWordBytes);
    });
    for (std::int64_t other = 1; other < core_.count; ++other)
      program_.signal(kVectorQueue, {shared_semaphore(Shared::kCommitted, core_.first + other), 1});
  }
}

Expr Sequences::are_all_done() const {
  Expr all_done = program_.counter(1);
  program_.loop(count_, [&](const Expr& sequence) {
    program_.assign(all_done, program_.min(all_done, load(sequence, VP_NPU_SEQUENCE_DONE)));
  });
  return all_done;
}

void Sequences::each_running(const Program::Body& body) const {
  program_.loop(count_, [&](const Expr& sequence) {
    program_.loop(1 - load(sequence, VP_NPU_SEQUENCE_DONE),
                  [&](const Expr& /*once*/) { body(sequence); });
  });
}

}  // namespace vp_npu
