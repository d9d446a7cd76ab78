// Both sides of a call. The NPU writes where it stands into the parameter block, and each call is
// one launch of the executor that serves it.
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/schedule/section_schedule.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

// For the leader, between two barriers.
void call_executor(Program& program, Executor executor, std::int64_t part, const Expr& tokens_done,
                   const Span& layers) {
  program.wait_for_all();
  program.store(parameter(VP_NPU_PARAM_CALL_TOKENS_DONE), tokens_done, kWordBytes);
  program.store(parameter(VP_NPU_PARAM_CALL_FIRST_LAYER), layers.first, kWordBytes);
  program.store(parameter(VP_NPU_PARAM_CALL_LAYERS), layers.count, kWordBytes);
  program.store(parameter(VP_NPU_PARAM_CALL_PART), part, kWordBytes);
  program.call(executor == Executor::kGpu ? VP_NPU_CALL_GPU : VP_NPU_CALL_HOST);
}

}  // namespace

void schedule(const Call& op, const Tiling& /*tiling*/, OperatorScope& scope) {
  if (!scope.core.leads()) return;
  const PassValues& pass = scope.pass;
  call_executor(scope.program, op.executor, op.part, pass.tokens_done,
                op.takes_all_layers ? pass.layers : Span{pass.layer, 1});
  // A command of this operator's ends the wait, so results give it that time.
  scope.join({kMacQueue});
}

void SectionSchedule::call_gpu() {
  run(Stage::kSend);
  barrier(program_, core_);
  if (core_.leads()) {
    call_executor(program_, Executor::kGpu, 0, pass_.tokens_done,
                  {pass_.layers.first + pass_.layers.count, gpu_layers_});
  }
  barrier(program_, core_);
  run(Stage::kReceive);
}

// A decode step finds its position in the records.
void SectionSchedule::resume_pass() {
  if (plan_.phase.decodes()) return start_step(0);
  if (plan_.phase.encodes()) return start_encoding();
  const Expr prompt = sequences_.load(0, VP_NPU_SEQUENCE_PROMPT, kAddressBytes);
  const Expr length = sequences_.load(0, VP_NPU_SEQUENCE_LENGTH);
  start_chunk(prompt, length, program_.load(parameter(VP_NPU_PARAM_CALL_TOKENS_DONE), kWordBytes));
}

void SectionSchedule::serve_layers() {
  resume_pass();
  run(Stage::kReceive);
  run(Stage::kInput);
  layers();
  run(Stage::kSend);
}

void SectionSchedule::serve_parts() {
  const Expr wanted = program_.load(parameter(VP_NPU_PARAM_CALL_PART), kWordBytes);
  const auto serve = [&](Stage stage) {
    if (stage == Stage::kHead && plan_.phase.decodes()) return head(0, 1);
    if (stage == Stage::kHead) return head_of_prompt(sequences_.load(0, VP_NPU_SEQUENCE_LENGTH));
    if (stage != Stage::kSetup) resume_pass();
    stage == Stage::kLayer ? layers() : run(stage);
  };
  const PassValues at_launch = pass_;
  for (const Operator& op : target_.graph.operators) {
    if (op.part != part_) continue;
    program_.scope([&] {
      const Expr is_before = program_.less(wanted, part_);
      program_.loop(1 - is_before - program_.less(part_, wanted),
                    [&](const Expr& /*once*/) { serve(op.stage); });
    });
    pass_ = at_launch;
    ++part_;
  }
}

}  // namespace vp_npu
