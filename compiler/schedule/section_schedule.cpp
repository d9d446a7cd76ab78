#include "compiler/schedule/section_schedule.hpp"

#include <algorithm>
#include <utility>

#include "compiler/memory/weight_cache.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {

SectionSchedule::SectionSchedule(const Target& target, const PhasePlan& plan, std::int64_t core)
    : target_(target),
      plan_(plan),
      core_{core % plan.cores, plan.cores, core - core % plan.cores},
      program_(program_for(core_, plan.cores * plan.phase.stages)),
      gpu_layers_(target.graph.offload == Offload::kCalls ? program_.keep_register() : 0),
      stream_(program_, core_, DmaRoles(target.hardware.dma_engines()), plan.stream),
      sequences_(program_, core_, target.graph, first_sequence(), plan.phase.sequences) {
  if (!target.graph.overlaps_dma) program_.isolate_transfers(target.hardware.dma_engines());
  program_.keep_semaphores();
  pass_.weights = program_.load(parameter(VP_NPU_PARAM_WEIGHTS), kAddressBytes);
  pass_.activations = program_.load(parameter(VP_NPU_PARAM_ACTIVATIONS), kAddressBytes);
  if (target.weights.adapter_offset != target.weights.bytes) pass_.adapter = adapter_base();
  pass_.layers = launch_layers();
  if (sequences_.count() == 1 && plan.phase.stages == 1) start_ = sequences_.place_of(0);
}

std::vector<Instruction> SectionSchedule::build() && {
  const Phase& phase = plan_.phase;
  if (!plan_.power.is_default())
    program_.set_operating_point(plan_.power.point, plan_.power.dma_mb_per_s);
  if (!serves()) run(Stage::kSetup);
  if (serves()) {
    target_.graph.offload == Offload::kServes ? serve_layers() : serve_parts();
  } else if (phase.decodes()) {
    phase.stages > 1 ? decode_in_pipeline() : decode();
  } else if (phase.verifies()) {
    verify();
  } else if (phase.encodes()) {
    encode();
  } else if (phase.is_gemm()) {
    run(Stage::kInput);
    program_.wait_for_all();
  } else {
    prefill();
  }
  stream_.close();
  return std::move(program_).finish();
}

// A prefill takes one sequence of a batch, and a pipeline one group after another.
Expr SectionSchedule::first_sequence() {
  const Graph& graph = target_.graph;
  if (plan_.phase.stages > 1) return program_.counter(0);
  if (std::max(graph.cache.sequences, graph.cross_cache.sequences) == plan_.phase.sequences)
    return 0;
  return program_.load(parameter(VP_NPU_PARAM_SEQUENCE_INDEX), kWordBytes);
}

Expr SectionSchedule::adapter_base() {
  Expr base = program_.counter(0);
  program_.assign(base, pass_.weights);
  program_.scope([&] {
    const Expr named = program_.load(parameter(VP_NPU_PARAM_ADAPTER), kAddressBytes);
    program_.loop(program_.min(named, 1), [&](const Expr& /*once*/) {
      program_.assign(base, named - target_.weights.adapter_offset);
    });
  });
  return base;
}

// The parameter block's range is the decoder's.
Span SectionSchedule::launch_layers() {
  if (plan_.phase.encodes()) return {0, target_.graph.layers};
  const Expr first = program_.load(
      parameter(serves() ? VP_NPU_PARAM_CALL_FIRST_LAYER : VP_NPU_PARAM_FIRST_LAYER), kWordBytes);
  const Expr count = program_.load(
      parameter(serves() ? VP_NPU_PARAM_CALL_LAYERS : VP_NPU_PARAM_LAYERS), kWordBytes);
  if (!gpu_layers_.is_constant()) program_.limit(gpu_layers_, count);
  return {first, count - gpu_layers_};
}

void SectionSchedule::encode() {
  start_encoding();
  body();
  program_.wait_for_all();
}

void SectionSchedule::prefill() {
  const std::int64_t chunk = plan_.phase.pass_tokens;
  const Expr prompt = sequences_.load(0, VP_NPU_SEQUENCE_PROMPT, kAddressBytes);
  const Expr length = sequences_.load(0, VP_NPU_SEQUENCE_LENGTH);
  program_.loop(
      program_.divide_up(length, chunk),
      [&](const Expr& step) {
        start_chunk(prompt, length, step * chunk);
        body();
      },
      LoopMark::kStep);
  head_of_prompt(length);
  sequences_.commit(start_.position + length);
}

void SectionSchedule::decode() {
  const Range pinned = pinned_weights(target_.graph, target_.weights, plan_.phase,
                                      target_.hardware.weight_cache_bytes());
  if (pinned.count != 0) stream_.fill_cache(pass_.weights + pinned.first, pinned.count);
  const Expr stop_tokens = program_.load(parameter(VP_NPU_PARAM_STOP_COUNT), kWordBytes);
  program_.loop(
      program_.load(parameter(VP_NPU_PARAM_STEPS), kWordBytes),
      [&](const Expr& step) {
        sequences_.start_step(stop_tokens);
        start_step(step);
        body();
        head(0, 1);
        sequences_.end_step();
        program_.break_if(sequences_.are_all_done());
      },
      LoopMark::kStep);
}

// The tokens come as a prompt, and each is replaced by the one that the model chooses after it. The
// host then moves the position past those that it accepts.
void SectionSchedule::verify() {
  const Expr prompt = sequences_.load(0, VP_NPU_SEQUENCE_PROMPT, kAddressBytes);
  const Expr length = sequences_.load(0, VP_NPU_SEQUENCE_LENGTH);
  program_.loop(
      1,
      [&](const Expr& /*step*/) {
        start_chunk(prompt, length, 0);
        body();
        head(0, 1);
        program_.wait_for_all();
      },
      LoopMark::kStep);
}

// The sequence's cache is the one that cross-attention will read.
void SectionSchedule::start_encoding() {
  start_.position = 0;
  start_pass(plan_.phase.tokens, 0);
}

void SectionSchedule::start_chunk(const Expr& prompt, const Expr& length, const Expr& done) {
  const std::int64_t chunk = plan_.phase.pass_tokens;
  pass_.token_ids = prompt + done * kWordBytes;
  const Expr real = program_.min(chunk, length - done);
  if (target_.graph.cache.is_smart_mask()) pass_.real_tokens = real;
  start_pass(pass_.real_tokens ? Expr(chunk) : real, done);
}

void SectionSchedule::start_step(const Expr& step) {
  pass_.token_ids = sequences_.field(0, VP_NPU_SEQUENCE_NEXT_TOKEN);
  pass_.token_pitch = VP_NPU_SEQUENCE_BYTES;
  start_pass(sequences_.count(), step);
}

void SectionSchedule::start_pass(const Expr& tokens, const Expr& tokens_done) {
  pass_.tokens = tokens;
  pass_.tokens_done = tokens_done;
  pass_.place = {start_.kv_cache, start_.position + tokens_done};
}

void SectionSchedule::body() {
  run(Stage::kInput);
  layers();
  program_.scope([&] {
    program_.loop(program_.min(gpu_layers_, 1), [&](const Expr& /*once*/) { call_gpu(); });
  });
  run(Stage::kOutput);
}

void SectionSchedule::layers() {
  const std::vector<Operator>& operators = target_.graph.operators;
  const auto takes_all = [](const Operator& op) {
    const auto* call = std::get_if<Call>(&op.work);
    return call != nullptr && call->takes_all_layers;
  };
  if (std::any_of(operators.begin(), operators.end(), takes_all)) {
    // Traces show the call as the first of the layers.
    return program_.loop(
        1, [&](const Expr& /*layer*/) { run(Stage::kLayer); }, LoopMark::kLayer,
        pass_.layers.first);
  }
  each_layer([&](const Expr& layer) {
    pass_.layer = layer;
    pass_.windowed = is_windowed(layer);
    run(Stage::kLayer);
  });
  pass_.layer = pass_.windowed = 0;
}

// Those that the workload asks for, within the range of the parameter block.
void SectionSchedule::each_layer(const Program::Body& visit) {
  const std::vector<LayerRun>& runs = target_.graph.layer_runs;
  if (target_.graph.layers_to_run() == target_.graph.layers)
    return program_.loop(pass_.layers.count, visit, LoopMark::kLayer, pass_.layers.first);
  program_.loop(static_cast<std::int64_t>(runs.size()), [&](const Expr& index) {
    const Expr first = program_.counter(runs.front().first);
    const Expr count = program_.counter(runs.front().count);
    for (std::size_t run = 1; run < runs.size(); ++run) {
      program_.scope([&] {
        const Expr is_reached = program_.less(static_cast<std::int64_t>(run) - 1, index);
        program_.assign(first, first + is_reached * (runs[run].first - runs[run - 1].first));
        program_.assign(count, count + is_reached * (runs[run].count - runs[run - 1].count));
      });
    }
    const Expr from = program_.max(first, pass_.layers.first);
    program_.loop(program_.min(first + count, pass_.layers.first + pass_.layers.count) - from,
                  visit, LoopMark::kLayer, from);
  });
}

Expr SectionSchedule::is_windowed(const Expr& layer) {
  const Windows& windows = target_.graph.windows;
  if (!windows.alternate()) return windows.positions != 0 ? 1 : 0;
  return program_.less(program_.remainder(layer, windows.full_every), windows.full_every - 1);
}

void SectionSchedule::head_of_prompt(const Expr& length) {
  head(program_.remainder(length - 1, plan_.phase.pass_tokens), length);
}

void SectionSchedule::head(const Expr& last_row, const Expr& tokens_before) {
  if (!plan_.phase.verifies()) pass_.tokens = sequences_.count();
  pass_.real_tokens.reset();
  pass_.place = {};
  pass_.tokens_done = 0;
  pass_.last_row = last_row;
  pass_.tokens_before = tokens_before;
  run(Stage::kHead);
}

void SectionSchedule::run(Stage stage) {
  const Expr tokens = pass_.tokens;
  for (std::size_t index = 0; index < target_.graph.operators.size(); ++index) {
    const Operator& op = target_.graph.operators[index];
    const Tiling& tiling = plan_.tilings[index];
    if (op.stage != stage || op.part != part_ || tiling.is_absorbed) continue;
    program_.set_operator(plan_.operator_id(index));
    pass_.tokens = op.rows != 0 ? op.rows : tokens * op.rows_per_token;
    program_.scope([&] {
      OperatorScope scope({core_, program_, stream_, sequences_, target_, plan_, pass_}, tiling);
      std::visit([&](const auto& work) { schedule(work, tiling, scope); }, op.work);
      scope.finish();
    });
  }
  pass_.tokens = tokens;
  program_.set_operator(0);
}

}  // namespace vp_npu
