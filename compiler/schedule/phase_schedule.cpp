#include "compiler/schedule/phase_schedule.hpp"

#include <utility>

#include "compiler/schedule/operator_schedules.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

constexpr std::int64_t kWord = 4;
constexpr std::int64_t kAddress = 8;

Expr parameter(std::int64_t offset) {
  return Expr::of_register(kParameterRegister) + offset;
}

Expr sequence_field(std::int64_t offset) {
  return parameter(VP_NPU_PARAM_SEQUENCE + offset);
}

class PhaseSchedule {
 public:
  PhaseSchedule(const Target& target, const PhasePlan& plan)
      : target_(target),
        plan_(plan),
        stream_(program_, DmaRoles(target.hardware.dma_engines()), plan.stream) {
    pass_.weights = program_.load(parameter(VP_NPU_PARAM_WEIGHTS), kAddress);
    pass_.activations = program_.load(parameter(VP_NPU_PARAM_ACTIVATIONS), kAddress);
    pass_.kv_cache = program_.load(sequence_field(VP_NPU_SEQUENCE_KV_CACHE), kAddress);
    pass_.next_token = sequence_field(VP_NPU_SEQUENCE_NEXT_TOKEN);
    layers_.first = program_.load(parameter(VP_NPU_PARAM_FIRST_LAYER), kWord);
    layers_.count = program_.load(parameter(VP_NPU_PARAM_LAYERS), kWord);
    start_ = program_.load(sequence_field(VP_NPU_SEQUENCE_POSITION), kWord);
  }

  std::vector<Instruction> build() && {
    if (plan_.phase.kind == PhaseKind::kPrefill) {
      prefill();
    } else {
      decode();
    }
    stream_.close();
    return std::move(program_).finish();
  }

 private:
  void prefill() {
    const std::int64_t chunk = plan_.phase.pass_tokens;
    const Expr prompt = program_.load(sequence_field(VP_NPU_SEQUENCE_PROMPT), kAddress);
    const Expr length = program_.load(sequence_field(VP_NPU_SEQUENCE_LENGTH), kWord);
    program_.loop(
        program_.divide_up(length, chunk),
        [&](const Expr& step) {
          const Expr done = step * chunk;
          body(prompt + done * kWord, program_.min(chunk, length - done), start_ + done);
        },
        LoopMark::kStep);
    head(program_.remainder(length - 1, chunk), start_ + length);
    commit(start_ + length);
  }

  void decode() {
    const Expr stop_tokens = program_.load(parameter(VP_NPU_PARAM_STOP_COUNT), kWord);
    program_.loop(
        program_.load(parameter(VP_NPU_PARAM_STEPS), kWord),
        [&](const Expr& step) {
          const Expr token = program_.load(pass_.next_token, kWord);
          program_.write_token(token);
          body(pass_.next_token, 1, start_ + step);
          head(0, start_ + step + 1);
          commit(start_ + step + 1);
          program_.break_if(mark_done(token, stop_tokens));
        },
        LoopMark::kStep);
  }

  // Sets the sequence's done flag if `token` is a stop token, and returns whether it is.
  Expr mark_done(const Expr& token, const Expr& stop_tokens) {
    Expr done = program_.counter(0);
    program_.loop(stop_tokens, [&](const Expr& index) {
      const Expr stop = program_.load(parameter(VP_NPU_PARAM_STOP_TOKENS) + index * kWord, kWord);
      const Expr below = program_.less(token, stop);
      program_.assign(done, program_.max(done, 1 - below - program_.less(stop, token)));
    });
    program_.loop(done, [&](const Expr& /*once*/) {
      program_.store(sequence_field(VP_NPU_SEQUENCE_DONE), 1, kWord);
    });
    return done;
  }

  void body(const Expr& token_ids, const Expr& tokens, const Expr& position) {
    pass_.token_ids = token_ids;
    pass_.tokens = tokens;
    pass_.position = position;
    run(Stage::kInput);
    program_.loop(
        layers_.count,
        [&](const Expr& layer) {
          pass_.layer = layer;
          pass_.windowed = is_windowed(layer);
          run(Stage::kLayer);
        },
        LoopMark::kLayer, layers_.first);
    pass_.layer = pass_.windowed = 0;
    run(Stage::kOutput);
  }

  Expr is_windowed(const Expr& layer) {
    const Windows& windows = target_.graph.windows;
    if (!windows.alternate()) return windows.positions != 0 ? 1 : 0;
    return program_.less(program_.remainder(layer, windows.full_every), windows.full_every - 1);
  }

  void head(const Expr& last_row, const Expr& next_position) {
    pass_.tokens = 1;
    pass_.position = 0;
    pass_.next_position = next_position;
    pass_.last_row = last_row;
    run(Stage::kHead);
  }

  // The cache counts only what has been written to it, so a fault leaves the position as it was.
  void commit(const Expr& position) {
    program_.wait_for_all();
    program_.store(sequence_field(VP_NPU_SEQUENCE_POSITION), position, kWord);
  }

  void run(Stage stage) {
    for (std::size_t index = 0; index < target_.graph.operators.size(); ++index) {
      const Operator& op = target_.graph.operators[index];
      if (op.stage != stage) continue;
      program_.set_operator(static_cast<std::uint16_t>(index + 1));
      program_.scope([&] {
        OperatorScope scope(program_, stream_, target_, plan_, pass_);
        std::visit([&](const auto& work) { schedule(work, plan_.tilings[index], scope); }, op.work);
        scope.finish();
      });
    }
    program_.set_operator(0);
  }

  const Target& target_;
  const PhasePlan& plan_;
  Program program_;
  WeightStream stream_;
  PassValues pass_;
  Span layers_;
  Expr start_;
};

}  // namespace

Stream schedule_phase(const Target& target, const PhasePlan& plan) {
  Stream stream{1,
                static_cast<std::uint32_t>(plan.sram_bytes),
                static_cast<std::uint32_t>(target.hardware.dma_engines()),
                {"control"}};
  for (const Operator& op : target.graph.operators) stream.operators.push_back(op.name);
  stream.entries.push_back({plan.phase.name(), {Section{PhaseSchedule(target, plan).build()}}});
  return stream;
}

}  // namespace vp_npu
