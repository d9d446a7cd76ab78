// Decode as a pipeline. Each stage has some of the layers and cores of its own, and the groups of
// sequences go round the stages: the last one's choice of a token lets the first start that group's
// next step, so the pipeline never drains between steps. A group has its own activations in DRAM.
//
// The last stage has core 0, whose steps a result reports. The others learn only from the next
// round that all sequences are done, so they go round once more, without work.
#include "compiler/schedule/section_schedule.hpp"
#include "compiler/tiling/sharing.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {

void SectionSchedule::decode_in_pipeline() {
  const Phase& phase = plan_.phase;
  const bool is_last = own_stage() + 1 == phase.stages;
  const Range own = part_of(target_.graph.layers, phase.stages, own_stage());
  const Expr first = program_.max(pass_.layers.first, own.first);
  const Expr end = program_.min(pass_.layers.first + pass_.layers.count, own.first + own.count);
  pass_.layers = {first, end - first};
  const Expr activations = pass_.activations;
  const Expr stop_tokens = program_.load(parameter(VP_NPU_PARAM_STOP_COUNT), kWordBytes);
  const Expr steps = program_.load(parameter(VP_NPU_PARAM_STEPS), kWordBytes);

  const auto round = [&](const Expr& step) {
    const Expr goes_on = program_.counter(0);
    if (!is_last) program_.assign(goes_on, program_.less(step, 1));
    program_.loop(phase.groups, [&](const Expr& group) {
      program_.assign(sequences_.number_of(0), group * phase.sequences);
      pass_.activations = activations + group * plan_.activations.dram_bytes;
      await_stage_before();
      const Expr is_a_step = program_.less(step, steps);
      program_.loop(is_a_step - sequences_.are_all_done(), [&](const Expr& /*once*/) {
        pass_group(stop_tokens);
        program_.assign(goes_on,
                        is_last ? program_.max(goes_on, 1 - sequences_.are_all_done()) : 1);
      });
      signal_next_stage(1);
    });
    program_.break_if(1 - goes_on);
  };
  if (is_last) signal_next_stage(phase.groups);
  program_.loop(steps + (is_last ? 0 : 1), round, LoopMark::kStep);
  if (is_last) program_.loop(phase.groups, [&](const Expr& /*group*/) { await_stage_before(); });
}

void SectionSchedule::pass_group(const Expr& stop_tokens) {
  if (sequences_.count() == 1) start_ = sequences_.place_of(0);
  if (own_stage() == 0) sequences_.start_step(stop_tokens);
  start_step(0);
  run(own_stage() == 0 ? Stage::kInput : Stage::kReceive);
  layers();
  if (own_stage() + 1 < plan_.phase.stages) return run(Stage::kSend);
  run(Stage::kOutput);
  head(0, 1);
  sequences_.end_step();
}

std::int64_t SectionSchedule::own_stage() const {
  return plan_.phase.stages - 1 - core_.first / core_.count;
}

// The sequencers wait too, as they read the group's records.
void SectionSchedule::await_stage_before() {
  if (core_.leads())
    program_.wait(kVectorQueue, {shared_semaphore(Shared::kCommitted, core_.number()), 1});
  barrier(program_, core_);
  program_.wait_for_all();
}

void SectionSchedule::signal_next_stage(std::int64_t count) {
  barrier(program_, core_);
  if (!core_.leads()) return;
  const std::int64_t next =
      (core_.first == 0 ? plan_.phase.stages * core_.count : core_.first) - core_.count;
  program_.signal(kVectorQueue,
                  {shared_semaphore(Shared::kCommitted, next), static_cast<std::uint16_t>(count)});
}

}  // namespace vp_npu
