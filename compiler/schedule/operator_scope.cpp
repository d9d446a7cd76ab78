#include "compiler/schedule/operator_scope.hpp"

#include "compiler/memory/cache_layout.hpp"

namespace vp_npu {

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

void OperatorScope::finish() {
  // Engines report before they take their slots back, which would only hold up the report.
  order(program, {joined_.begin(), joined_.end()}, {kVectorQueue});
  for (Ring& ring : rings_) ring.close();
}

Location OperatorScope::locate(const View& view) const {
  const std::int64_t skipped = view.bytes(view.first_col);
  if (view.is_activation()) {
    const Placement& placement = plan_.activations.placements[view.index];
    const bool in_sram = placement.space == Space::kLocal;
    const Expr row = view.kind == View::Kind::kLastToken ? pass.last_row : 0;
    return {in_sram,
            (in_sram ? 0 : pass.activations) + row * placement.pitch + (placement.offset + skipped),
            view.format, placement.pitch};
  }
  if (view.is_cache()) {
    const CacheLayout cache(target.graph.cache);
    return {false,
            pass.kv_cache + pass.layer * cache.layer_stride +
                pass.position * cache.position_stride +
                (view.kind == View::Kind::kValues ? cache.values_offset : 0),
            view.format, cache.position_stride, cache.head_stride};
  }
  const Expr start = constant_address(view.index) + skipped;
  if (view.kind == View::Kind::kBroadcast) return {false, start, view.format, 0};
  const std::int64_t pitch = target.weights.constants[view.index].layout.row_bytes();
  const Expr row =
      pass.position + pass.windowed * target.graph.constants[view.index].windowed_first_row;
  return {false, start + row * pitch, view.format, pitch};
}

Expr OperatorScope::constant_address(std::size_t index) const {
  const StoredConstant& stored = target.weights.constants[index];
  return pass.weights + pass.layer * stored.layer_stride + stored.offset;
}

}  // namespace vp_npu
