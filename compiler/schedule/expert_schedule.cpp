// The vector units choose each token's experts. The first core's sequencer then sorts the choices
// by counting, and leaves the table from which projections take addresses and loop counts.
#include <utility>

#include "compiler/memory/expert_table.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/schedule/vector_pipeline.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

void choose_experts(const Routing& op, const Tiling& tiling, OperatorScope& scope) {
  Program& program = scope.program;
  const TileAccess scores(scope, op.scores, tiling[BufferUse::kInput]);
  const TileAccess weights(scope, op.weights, tiling[BufferUse::kOutput]);
  const TileAccess ids(scope, op.places, tiling[BufferUse::kTokenIds]);
  const OperandOf<Expr> state = slot_operand(tiling[BufferUse::kState], DataType::kFp32);
  const std::int64_t chosen = op.weights.cols;
  VectorPipeline pipeline(scope, scores.staged(), true, tiling.slots);
  scope.each_rows(scope.pass.tokens, [&](const Span& rows, const Span& /*all*/) {
    const Tile all{rows, {0, op.scores.cols}};
    const Tile few{rows, {0, chosen}};
    const auto compute = [&](const Expr& slot) {
      const auto exponentiate = [&](const OperandOf<Expr>& out, const OperandOf<Expr>& in,
                                    std::int64_t cols) {
        VectorOf<Expr> command{rows.count, cols, out, in, state};
        command.alpha = float_field(1);
        program.vector(Opcode::kSoftmaxStep, command);
      };
      const OperandOf<Expr> best = weights.operand(few, slot);
      OperandOf<Expr> ranked = scores.operand(all, slot);
      if (!op.normalises) {
        const OperandOf<Expr> raised = slot_operand(tiling[BufferUse::kScores], DataType::kFp32);
        exponentiate(raised, std::exchange(ranked, raised), op.scores.cols);
      }
      program.vector(
          Opcode::kTopK,
          {rows.count, op.scores.cols, ids.operand(few, slot), ranked, best, {}, chosen});
      if (op.normalises) exponentiate(best, best, chosen);
      program.vector(Opcode::kSoftmaxEnd, {rows.count, chosen, best, best, state});
    };
    pipeline.run([&](QueueId queue, const Expr& slot) { scores.load(queue, all, slot); }, compute,
                 [&](QueueId queue, const Expr& slot) {
                   weights.store(queue, few, slot);
                   ids.store(queue, few, slot);
                 });
  });
}

class ChoiceSorter {
 public:
  ChoiceSorter(const Routing& op, OperatorScope& scope)
      : scope_(scope),
        program_(scope.program),
        experts_(op.scores.cols),
        chosen_(op.places.cols),
        table_(scope.locate(op.groups).address),
        places_(scope.locate(op.places).address),
        sources_(scope.locate(op.sources).address) {}

  void emit() {
    program_.loop(ceil_div(experts_, 2),
                  [&](const Expr& pair) { program_.store(counter(pair * 2), 0, 2 * kWordBytes); });
    const Expr seed = program_.load(parameter(VP_NPU_PARAM_ROUTING_SEED), kWordBytes);
    program_.loop(scope_.pass.tokens, [&](const Expr& token) { count(token, seed); });
    list_groups();
    program_.loop(scope_.pass.tokens, [&](const Expr& token) {
      program_.loop(chosen_, [&](const Expr& choice) { place(token, choice); });
    });
  }

 private:
  static constexpr std::int64_t kPrime = (std::int64_t{1} << 31) - 1;

  Expr counter(const Expr& expert) const {
    return table_ + ExpertTable{experts_}.counters() + expert * kWordBytes;
  }
  Expr entry(const Expr& token, const Expr& choice) const {
    return places_ + (token * chosen_ + choice) * kWordBytes;
  }

  // Squaring breaks the lattice that a linear generator would leave between tokens.
  void stir(const Expr& state, const Expr& more) {
    program_.scope([&] {
      const Expr mixed = program_.remainder(state * 48271 + more + 12345, kPrime);
      program_.assign(state, program_.remainder(program_.multiply(mixed, mixed), kPrime));
    });
  }

  // Both ways of choosing are worked out in either mode, so that they take equally long. The seeded
  // one turns the ring of experts at random, cuts it into equal arcs, and takes one from each.
  void count(const Expr& token, const Expr& seed) {
    const Expr is_seeded = program_.min(seed, 1);
    const Expr random = program_.counter(0);
    program_.scope([&] {
      const Expr position = scope_.place_of(token).position + token;
      const Expr sequence = scope_.sequences.number_of(scope_.sequences.count() > 1 ? token : 0);
      for (const Expr& part : {seed, scope_.pass.layer + sequence * (1 << 21), position, Expr(0)})
        stir(random, part);
    });
    const Expr turn = program_.remainder(random, experts_);
    const std::int64_t arc = experts_ / chosen_;
    program_.loop(chosen_, [&](const Expr& choice) {
      stir(random, 0);
      const Expr drawn =
          program_.remainder(turn + choice * arc + program_.remainder(random, arc), experts_);
      const Expr routed =
          program_.min(program_.load(entry(token, choice), kWordBytes), experts_ - 1);
      const Expr expert = routed + program_.multiply(is_seeded, drawn - routed);
      const Expr before = program_.load(counter(expert), kWordBytes);
      program_.store(counter(expert), before + 1, kWordBytes);
      program_.store(entry(token, choice), before * experts_ + expert, kWordBytes);
    });
  }

  // Leaves each busy expert's first row in its counter.
  void list_groups() {
    const Expr groups = program_.counter(0);
    const Expr first = program_.counter(0);
    program_.loop(experts_, [&](const Expr& expert) {
      const Expr rows = program_.load(counter(expert), kWordBytes);
      program_.loop(program_.min(rows, 1), [&](const Expr& /*once*/) {
        program_.store(table_ + ExpertTable::kGroups + groups * ExpertTable::kGroupBytes,
                       (expert * ExpertTable::kDigit + first) * ExpertTable::kDigit + rows,
                       ExpertTable::kGroupBytes);
        program_.store(counter(expert), first, kWordBytes);
        program_.assign(groups, groups + 1);
        program_.assign(first, first + rows);
      });
    });
    program_.store(table_ + ExpertTable::kGroupCount, groups, kWordBytes);
  }

  void place(const Expr& token, const Expr& choice) {
    const Expr counted = program_.load(entry(token, choice), kWordBytes);
    const Expr before = program_.divide(counted, experts_);
    const Expr row = before + program_.load(counter(counted - before * experts_), kWordBytes);
    program_.store(entry(token, choice), row, kWordBytes);
    program_.store(sources_ + row * kWordBytes, token, kWordBytes);
  }

  OperatorScope& scope_;
  Program& program_;
  std::int64_t experts_, chosen_;
  Expr table_, places_, sources_;
};

}  // namespace

void schedule(const Routing& op, const Tiling& tiling, OperatorScope& scope) {
  choose_experts(op, tiling, scope);
  order(scope.program, {scope.dma.store()}, {kVectorQueue});
  barrier(scope.program, scope.core);
  if (scope.core.leads()) {
    scope.program.wait_for_all();
    ChoiceSorter(op, scope).emit();
  }
  barrier(scope.program, scope.core);
  if (!scope.core.leads()) scope.program.wait_for_all();
}

void schedule(const Mixture& op, const Tiling& tiling, OperatorScope& scope) {
  Program& program = scope.program;
  const std::int64_t chosen = op.places.cols;
  const Buffer& gathered = tiling[BufferUse::kInput];
  const Buffer& scales = tiling[BufferUse::kScales];
  const TileAccess places(scope, op.places, tiling[BufferUse::kTokenIds]);
  const TileAccess weights(scope, op.weights, scales);
  const TileAccess in(scope, op.in, gathered);
  const TileAccess out(scope, op.out, tiling[BufferUse::kOutput]);
  const OperandOf<Expr> sums = slot_operand(tiling[BufferUse::kSums], DataType::kFp32);
  VectorPipeline pipeline(scope, true, out.delivers(), tiling.slots);

  scope.each_rows(scope.pass.tokens, [&](const Span& rows, const Span& /*all*/) {
    program.tiles(op.out.cols, tiling.cols, [&](const Span& cols) {
      const auto load = [&](QueueId queue, const Expr& slot) {
        places.load(queue, {rows, {0, chosen}});
        weights.load(queue, {rows, {0, chosen}}, slot);
        in.gather(queue, {{0, rows.count * chosen}, cols},
                  slot_address(tiling[BufferUse::kTokenIds]), scope.pass.tokens * chosen, slot);
      };
      pipeline.run({rows, cols}, out, load, [&](const Expr& slot) {
        const auto weighted = [&](const Expr& choice) {
          OperandOf<Expr> results = op.in.format.operand(
              slot_address(gathered, slot) + choice * gathered.pitch, chosen * gathered.pitch);
          results.scales = slot_address(scales, slot) + choice * kWordBytes;
          results.scale_type = op.weights.format.type;
          results.scale_pitch = scales.pitch;
          return results;
        };
        program.vector(Opcode::kConvert, {rows.count, cols.count, sums, weighted(0)});
        program.loop(chosen - 1, [&](const Expr& before) {
          program.vector(Opcode::kAdd, {rows.count, cols.count, sums, weighted(before + 1), sums});
        });
        program.vector(Opcode::kConvert,
                       {rows.count, cols.count, out.operand({rows, cols}, slot), sums});
      });
    });
  });
}

}  // namespace vp_npu
