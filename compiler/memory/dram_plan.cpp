#include "compiler/memory/dram_plan.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

#include "compiler/memory/beam_table.hpp"
#include "compiler/memory/cache_layout.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kRegionAlignment = 4 * kKiB;

void require_room(const Workload& workload, const Hardware& hardware, double weights, double cache,
                  double all) {
  if (all <= static_cast<double>(hardware.dram_bytes())) return;
  const Origin& capacity = hardware.origins.at("dram.capacity_gb");
  if (workload.is_gemm()) {
    throw InputError(
        {workload.origins.at("gemm").source},
        fmt::format("the matrices need at least {:.4g} GiB of DRAM, but {} = {} ({})", all / kGiB,
                    capacity.key, hardware.dram_bytes() / static_cast<double>(kGiB),
                    capacity.source),
        "raise hardware.dram.capacity_gb, or use smaller matrices");
  }
  throw InputError({workload.origins.at("name").source},
                   fmt::format("the model needs at least {:.4g} GiB of DRAM ({:.4g} for weights, "
                               "{:.4g} for the KV cache), but {} = {} ({})",
                               all / kGiB, weights / kGiB, cache / kGiB, capacity.key,
                               hardware.dram_bytes() / static_cast<double>(kGiB), capacity.source),
                   "raise hardware.dram.capacity_gb, or use narrower weights or a shorter context");
}

void line_up(DramPlan& dram) {
  std::int64_t offset = 0;
  for (DramRegion& region : dram.regions) {
    region.offset = offset;
    offset += round_up(region.bytes, kRegionAlignment);
  }
}

}  // namespace

void check_model_fits(const Graph& graph, const Workload& workload, const Hardware& hardware) {
  const auto layers = static_cast<double>(graph.layers);
  double weights = 0;
  for (const Constant& constant : graph.constants) {
    weights += (constant.per_layer ? layers : 1) * constant.experts *
               lay_out(constant, hardware.mac_rows()).bytes;
  }
  const CacheShape& shape = graph.cache;
  const double cache = 2 * (shape.is_kept ? layers : 1) * shape.sequences * shape.positions *
                       shape.format.bytes(shape.heads * shape.head_dim);
  require_room(workload, hardware, weights, cache, weights + cache);
}

void plan_dram(const Target& target, const std::vector<PhasePlan>& plans, std::int64_t max_seq_len,
               std::int64_t weight_bytes, Context& context) {
  std::int64_t stream_bytes = 0;
  for (CompiledPhase* phase : context.all_streams()) {
    phase->stream_offset = stream_bytes;
    stream_bytes += round_up(2 * phase->stream.size(), kRegionAlignment);  // room for edits
  }
  std::int64_t activation_bytes = 0;
  for (const PhasePlan& plan : plans) {
    activation_bytes = std::max(activation_bytes, plan.phase.groups * plan.activations.dram_bytes);
    if (plan.phase.verifies()) max_seq_len = std::max(max_seq_len, plan.phase.pass_tokens);
  }

  const CacheShape& cache = target.graph.cache;
  const CacheShape& cross = target.graph.cross_cache;
  const std::array<std::int64_t, kRegionNames.size()> sizes{
      BeamTable(target.graph.beams, cache.sequences).end(),
      bytes_of(DataType::kInt32, max_seq_len),
      stream_bytes,
      weight_bytes,
      cache.sequences * sequence_cache_bytes(target.graph),
      cross.sequences * target.graph.layers * CacheLayout(cross).layer_stride,
      activation_bytes,
      0};
  for (std::size_t region = 0; region < sizes.size(); ++region)
    context.dram.regions[region].bytes = sizes[region];
  line_up(context.dram);
  for (CompiledPhase* phase : context.all_streams())
    phase->stream_offset += context.dram[RegionId::kStreams].offset;
}

void join_draft(Context& main, Context& draft) {
  const std::int64_t streams_before = draft.dram[RegionId::kStreams].offset;
  const std::int64_t own_weights = round_up(main.dram[RegionId::kWeights].bytes, kRegionAlignment);
  const std::int64_t draft_weights = std::exchange(draft.dram[RegionId::kWeights].bytes, 0);
  line_up(draft.dram);
  main.dram[RegionId::kWeights].bytes = own_weights + draft_weights;
  main.dram[RegionId::kDraft].bytes = draft.dram.bytes();
  line_up(main.dram);

  for (DramRegion& region : draft.dram.regions) region.offset += main.dram[RegionId::kDraft].offset;
  draft.dram[RegionId::kWeights] = {main.dram[RegionId::kWeights].offset + own_weights,
                                    draft_weights};
  for (CompiledPhase* phase : draft.all_streams())
    phase->stream_offset += draft.dram[RegionId::kStreams].offset - streams_before;
}

void check_context_fits(const Context& context, const Workload& workload,
                        const Hardware& hardware) {
  const DramPlan& dram = context.dram;
  require_room(workload, hardware, dram[RegionId::kWeights].bytes,
               dram[RegionId::kKvCache].bytes + dram[RegionId::kCrossCache].bytes, dram.bytes());
}

}  // namespace vp_npu
