// The host leaves a beam that has children in its place, so no copy overwrites another's source.
#include "compiler/memory/beam_table.hpp"
#include "compiler/memory/cache_layout.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/tiling/sharing.hpp"

namespace vp_npu {

void schedule(const CacheReorder& /*op*/, const Tiling& tiling, OperatorScope& scope) {
  if (!scope.plan.phase.decodes()) return;
  Program& program = scope.program;
  const Graph& graph = scope.target.graph;
  const CacheLayout layout(graph.cache);
  const BeamTable table(graph.beams, graph.cache.sequences);
  const Buffer& buffer = tiling[BufferUse::kInput];
  const Range own = part_of(2 * graph.cache.heads, scope.core.count, scope.core.index);
  const QueueId loader = scope.dma.load(true);
  Ring& ring = scope.ring({loader, scope.dma.store()}, tiling.slots);

  program.loop(scope.sequences.count(), [&](const Expr& sequence) {
    const Expr entry =
        parameter(table.start()) + scope.sequences.number_of(sequence) * table.entry_bytes();
    const Expr copied = program.load(entry + BeamTable::kCopiedPositions, kWordBytes);
    const Expr source = program.load(entry + BeamTable::kSourceCache, kAddressBytes);
    const Expr target = scope.sequences.load(sequence, VP_NPU_SEQUENCE_KV_CACHE, kAddressBytes);
    const auto copy = [&](const Expr& layer, const Span& heads, const Span& positions) {
      const Expr offset = layer * layout.layer_stride +
                          (heads.first + own.first) * layout.head_stride +
                          positions.first * layout.position_stride;
      const Expr run_bytes = positions.count * layout.position_stride;
      const Expr held = slot_address(buffer, ring.acquire());
      program.transfer(
          Opcode::kLoad, loader,
          {run_bytes, heads.count, 1, {source + offset, layout.head_stride}, {held, buffer.pitch}});
      ring.pass_on();
      program.transfer(
          Opcode::kStore, scope.dma.store(),
          {run_bytes, heads.count, 1, {held, buffer.pitch}, {target + offset, layout.head_stride}});
      ring.pass_on();
    };
    program.tiles(copied, tiling.cols, [&](const Span& positions) {
      for (const LayerRun& run : graph.layer_runs) {
        program.loop(run.count, [&](const Expr& index) {
          program.tiles(own.count, tiling.depth,
                        [&](const Span& heads) { copy(index + run.first, heads, positions); });
        });
      }
    });
  });
}

}  // namespace vp_npu
