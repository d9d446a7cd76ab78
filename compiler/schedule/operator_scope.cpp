#include "compiler/schedule/operator_scope.hpp"

#include "compiler/memory/cache_layout.hpp"
#include "compiler/memory/sram_plan.hpp"

namespace vp_npu {

OperatorScope::OperatorScope(const CoreProgram& shared, const Tiling& tiling)
    : CoreProgram(shared), dma(shared.target.hardware.dma_engines()), tiling_(tiling) {
  barrier(program, core);
  if (plan.prefetches || tiling.stream_bytes == 0) return;
  join(stream.lanes());
  stream.resize(stream_of(plan, tiling));
}

void OperatorScope::join(const Queues& queues) {
  for (const QueueId queue : queues) {
    if (joined_.insert(queue).second) order(program, {kVectorQueue}, {queue});
  }
}

Ring& OperatorScope::ring(const Queues& stages, std::int64_t slots) {
  join(stages);
  std::vector<Queues> each;
  for (const QueueId queue : stages) each.push_back({queue});
  return rings_.emplace_back(program, each, slots);
}

void OperatorScope::share_stream() {
  if (tiling_.token_ways == 1) return;
  join(stream.lanes());
  stream.join_chain(tiling_.token_ways);
}

void OperatorScope::finish() {
  // Engines report before they take their slots back, which would only hold up the report.
  order(program, {joined_.begin(), joined_.end()}, {kVectorQueue});
  for (Ring& ring : rings_) ring.close();
  stream.leave_chain();
  program.reuse_semaphores();
}

void OperatorScope::each_rows(const Expr& tokens,
                              const std::function<void(const Span&, const Span&)>& visit) {
  const std::int64_t skipped = core.index % tiling_.token_ways * tiling_.rows;
  program.tiles(tokens, tiling_.rows * tiling_.token_ways, [&](const Span& all) {
    if (tiling_.token_ways == 1) return visit(all, all);
    visit({all.first + skipped, program.clamp(all.count - skipped, tiling_.rows)}, all);
  });
}

Expr OperatorScope::real_tokens(const Span& rows) const {
  if (!pass.real_tokens) return rows.count;
  return program.max(0, program.min(*pass.real_tokens - rows.first, rows.count));
}

// No band hides a matrix's last rows alone, so they are a command of their own.
void OperatorScope::matmul(const MatmulOf<Expr>& product, const Span& tokens,
                           std::int64_t rows_per_token) const {
  if (!pass.real_tokens) return program.matmul(product);
  program.scope([&] {
    MatmulOf<Expr> real = product;
    real.m = real_tokens(tokens) * rows_per_token;
    MatmulOf<Expr> padding = product;
    padding.m = product.m - real.m;
    padding.band = {kBeyondAnyDimension, -1};
    for (OperandOf<Expr>* operand : {&padding.out, &padding.a}) {
      operand->address = operand->address + real.m * operand->pitch.constant();
      operand->scales = operand->scales + real.m * operand->scale_pitch.constant();
    }
    program.matmul(real);
    program.matmul(padding);
  });
}

Place OperatorScope::place_of(const Expr& row) const {
  if (sequences.count() == 1) return pass.place;
  return sequences.place_of(program.min(row, sequences.count() - 1));
}

Location OperatorScope::locate(const View& view, const Place& place) const {
  if (!view.exists()) return {true};
  const std::int64_t skipped = view.bytes(view.first_col);
  if (view.is_activation()) {
    const Placement& placement = plan.activations.placements[view.index];
    const bool in_sram = placement.space == Space::kLocal;
    const Expr row = view.kind == View::Kind::kLastToken ? pass.last_row : view.first_row;
    if (placement.core_rows != 0) {
      return {false, placement.offset + skipped, view.format, placement.pitch,
              0,     placement.core_rows,        row};
    }
    return {in_sram,
            (in_sram ? 0 : pass.activations) + row * placement.pitch + (placement.offset + skipped),
            view.format, placement.pitch * view.row_step};
  }
  if (view.is_cache()) {
    const CacheLayout cache(target.graph.cache_of(view));
    const Expr base = target.graph.cache_of(view).is_kept
                          ? place.kv_cache + pass.layer * cache.layer_stride
                          : pass.activations + plan.activations.passing_cache_offset;
    return {false,
            base + place.position * cache.position_stride +
                (view.kind == View::Kind::kValues ? cache.values_offset : 0),
            view.format, cache.position_stride, cache.head_stride};
  }
  const MatrixLayout& layout = target.weights.constants[view.index].layout;
  const Expr start = constant_address(view.index) + skipped;
  if (view.kind == View::Kind::kBroadcast) return {false, start, view.format, 0};
  if (view.kind == View::Kind::kRowScales)
    return {false, start + layout.row_scales_offset, view.format, 0};
  const Expr row =
      place.position + pass.windowed * target.graph.constants[view.index].windowed_first_row;
  return {false, start + row * layout.row_bytes(), view.format, layout.row_bytes()};
}

Expr OperatorScope::constant_address(std::size_t index) const {
  const StoredConstant& stored = target.weights.constants[index];
  return (target.graph.constants[index].in_adapter ? pass.adapter : pass.weights) +
         pass.layer * stored.layer_stride + expert * stored.expert_stride + stored.offset;
}

}  // namespace vp_npu
