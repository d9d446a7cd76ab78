#include "compiler/schedule/phase_schedule.hpp"

#include <algorithm>
#include <utility>

#include "compiler/memory/weight_cache.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

// One core's section.
class PhaseSchedule {
 public:
  PhaseSchedule(const Target& target, const PhasePlan& plan, std::int64_t core)
      : target_(target),
        plan_(plan),
        core_{core, plan.cores},
        program_(program_for(core_)),
        gpu_layers_(target.graph.offload == Offload::kCalls ? program_.keep_register() : 0),
        stream_(program_, core_, DmaRoles(target.hardware.dma_engines()), plan.stream),
        sequences_(program_, core_, target.graph, first_sequence(), plan.phase.sequences) {
    program_.keep_semaphores();
    pass_.weights = program_.load(parameter(VP_NPU_PARAM_WEIGHTS), kAddressBytes);
    pass_.activations = program_.load(parameter(VP_NPU_PARAM_ACTIVATIONS), kAddressBytes);
    layers_.first = program_.load(
        parameter(serves() ? VP_NPU_PARAM_CALL_FIRST_LAYER : VP_NPU_PARAM_FIRST_LAYER), kWordBytes);
    const Expr layers = program_.load(
        parameter(serves() ? VP_NPU_PARAM_CALL_LAYERS : VP_NPU_PARAM_LAYERS), kWordBytes);
    if (!gpu_layers_.is_constant()) program_.limit(gpu_layers_, layers);
    layers_.count = layers - gpu_layers_;
    if (sequences_.count() == 1) start_ = sequences_.place_of(0);
  }

  std::vector<Instruction> build() && {
    run(Stage::kSetup);
    if (serves()) {
      serve_call();
    } else if (plan_.phase.decodes()) {
      decode();
    } else if (plan_.phase.is_gemm()) {
      run(Stage::kInput);
      program_.wait_for_all();
    } else {
      prefill();
    }
    stream_.close();
    return std::move(program_).finish();
  }

 private:
  bool serves() const { return target_.graph.offload == Offload::kServes; }

  // A prefill takes one sequence of a batch.
  Expr first_sequence() {
    if (target_.graph.cache.sequences == plan_.phase.sequences) return 0;
    return program_.load(parameter(VP_NPU_PARAM_SEQUENCE_INDEX), kWordBytes);
  }

  void prefill() {
    const std::int64_t chunk = plan_.phase.pass_tokens;
    const Expr prompt = sequences_.load(0, VP_NPU_SEQUENCE_PROMPT, kAddressBytes);
    const Expr length = sequences_.load(0, VP_NPU_SEQUENCE_LENGTH);
    program_.loop(
        program_.divide_up(length, chunk),
        [&](const Expr& step) {
          const Expr done = step * chunk;
          pass_.token_ids = prompt + done * kWordBytes;
          prefill_pass(length, done);
        },
        LoopMark::kStep);
    head(program_.remainder(length - 1, chunk), length);
    sequences_.commit(start_.position + length);
  }

  void prefill_pass(const Expr& length, const Expr& done) {
    const std::int64_t chunk = plan_.phase.pass_tokens;
    const Expr real = program_.min(chunk, length - done);
    if (target_.graph.cache.is_smart_mask()) pass_.real_tokens = real;
    body(pass_.real_tokens ? Expr(chunk) : real, done);
  }

  // The GPU's launch is one pass.
  void serve_call() {
    if (plan_.phase.decodes()) return body(sequences_.count(), 0);
    const Expr length = sequences_.load(0, VP_NPU_SEQUENCE_LENGTH);
    prefill_pass(length, program_.load(parameter(VP_NPU_PARAM_CALL_TOKENS_DONE), kWordBytes));
  }

  void call_gpu(const Expr& tokens_done) {
    run(Stage::kSend);
    barrier(program_, core_);
    if (core_.leads()) {
      program_.wait_for_all();
      program_.store(parameter(VP_NPU_PARAM_CALL_TOKENS_DONE), tokens_done, kWordBytes);
      program_.store(parameter(VP_NPU_PARAM_CALL_FIRST_LAYER), layers_.first + layers_.count,
                     kWordBytes);
      program_.store(parameter(VP_NPU_PARAM_CALL_LAYERS), gpu_layers_, kWordBytes);
      program_.call(VP_NPU_CALL_GPU);
    }
    barrier(program_, core_);
    run(Stage::kReceive);
  }

  void decode() {
    const Range pinned = pinned_weights(target_.graph, target_.weights, plan_.phase,
                                        target_.hardware.weight_cache_bytes());
    if (pinned.count != 0) stream_.fill_cache(pass_.weights + pinned.first, pinned.count);
    pass_.token_ids = sequences_.field(0, VP_NPU_SEQUENCE_NEXT_TOKEN);
    pass_.token_pitch = VP_NPU_SEQUENCE_BYTES;
    const Expr stop_tokens = program_.load(parameter(VP_NPU_PARAM_STOP_COUNT), kWordBytes);
    program_.loop(
        program_.load(parameter(VP_NPU_PARAM_STEPS), kWordBytes),
        [&](const Expr& step) {
          sequences_.start_step(stop_tokens);
          body(sequences_.count(), step);
          head(0, 1);
          sequences_.end_step();
        },
        LoopMark::kStep);
  }

  void body(const Expr& tokens, const Expr& tokens_done) {
    pass_.tokens = tokens;
    pass_.place = {start_.kv_cache, start_.position + tokens_done};
    if (serves()) run(Stage::kReceive);
    run(Stage::kInput);
    each_layer([&](const Expr& layer) {
      pass_.layer = layer;
      pass_.windowed = is_windowed(layer);
      run(Stage::kLayer);
    });
    pass_.layer = pass_.windowed = 0;
    if (serves()) run(Stage::kSend);
    program_.scope([&] {
      program_.loop(program_.min(gpu_layers_, 1),
                    [&](const Expr& /*once*/) { call_gpu(tokens_done); });
    });
    run(Stage::kOutput);
  }

  // Those that the workload asks for, within the range of the parameter block.
  void each_layer(const Program::Body& body) {
    const std::vector<LayerRun>& runs = target_.graph.layer_runs;
    if (target_.graph.layers_to_run() == target_.graph.layers)
      return program_.loop(layers_.count, body, LoopMark::kLayer, layers_.first);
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
      const Expr from = program_.max(first, layers_.first);
      program_.loop(program_.min(first + count, layers_.first + layers_.count) - from, body,
                    LoopMark::kLayer, from);
    });
  }

  Expr is_windowed(const Expr& layer) {
    const Windows& windows = target_.graph.windows;
    if (!windows.alternate()) return windows.positions != 0 ? 1 : 0;
    return program_.less(program_.remainder(layer, windows.full_every), windows.full_every - 1);
  }

  void head(const Expr& last_row, const Expr& tokens_before) {
    pass_.tokens = sequences_.count();
    pass_.real_tokens.reset();
    pass_.place = {};
    pass_.last_row = last_row;
    pass_.tokens_before = tokens_before;
    run(Stage::kHead);
  }

  void run(Stage stage) {
    for (std::size_t index = 0; index < target_.graph.operators.size(); ++index) {
      const Operator& op = target_.graph.operators[index];
      const Tiling& tiling = plan_.tilings[index];
      if (op.stage != stage || tiling.is_absorbed) continue;
      program_.set_operator(plan_.operator_id(index));
      if (op.rows != 0) pass_.tokens = op.rows;
      program_.scope([&] {
        OperatorScope scope({core_, program_, stream_, sequences_, target_, plan_, pass_}, tiling);
        std::visit([&](const auto& work) { schedule(work, tiling, scope); }, op.work);
        scope.finish();
      });
    }
    program_.set_operator(0);
  }

  const Target& target_;
  const PhasePlan& plan_;
  Core core_;
  Program program_;
  Expr gpu_layers_;  // the first register that is given out, as kGpuLayersRegister is
  WeightStream stream_;
  Sequences sequences_;
  PassValues pass_;
  Span layers_;
  Place start_;
};

}  // namespace

Stream schedule_phase(const Target& target, const PhasePlan& plan) {
  Stream stream{static_cast<std::uint32_t>(plan.cores),
                static_cast<std::uint32_t>(plan.sram_bytes),
                static_cast<std::uint32_t>(target.hardware.dma_engines()),
                {"control"},
                {{plan.phase.name()}}};
  const std::int64_t cache_bytes = target.hardware.weight_cache_bytes();
  stream.weight_cache_bytes =
      pinned_weights(target.graph, target.weights, plan.phase, cache_bytes).count;
  for (std::size_t op = 0; op < plan.tilings.size(); ++op) {
    if (!plan.tilings[op].is_absorbed) stream.operators.push_back(target.graph.operators[op].name);
    if (plan.tilings[op].caches_weights) stream.weight_cache_bytes = cache_bytes;
  }
  for (std::int64_t core = 0; core < plan.cores; ++core)
    stream.entries.front().sections.push_back({PhaseSchedule(target, plan, core).build()});
  return stream;
}

}  // namespace vp_npu
