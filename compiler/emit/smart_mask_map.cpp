#include "compiler/emit/smart_mask_map.hpp"

#include <nlohmann/json.hpp>

#include "compiler/memory/smart_mask_layout.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

// The first layer's, of the first sequence.
void add_caches(const Context& context, const Phase& phase, const Json& quantisation, Json& list) {
  const CacheShape& cache = context.cache;
  const SmartMaskLayout layout(cache, phase.pass_tokens);
  const auto add = [&](const char* name, std::int64_t offset, std::int64_t rows,
                       std::int64_t cols) {
    list.push_back(
        {{"name", name},
         {"phase", phase.name()},
         {"direction", "state"},
         {"offset", context.dram[RegionId::kKvCache].offset + offset},
         {"shape", {cache.heads, rows, cols}},
         {"strides", {layout.head_stride, cols * layout.element_bytes, layout.element_bytes}},
         {"type", name_of(cache.format.type)},
         {"quantisation", quantisation}});
  };
  add("k_cache", 0, cache.head_dim, layout.positions);
  add("v_cache", layout.values_offset, layout.positions, cache.head_dim);
}

void add_masks(const Compilation& compilation, const PhasePlan& plan, Json& list) {
  for (const Operator& op : compilation.graph.operators) {
    const auto* mask = std::get_if<MaskWrite>(&op.work);
    if (mask == nullptr) continue;
    const Placement& placement = plan.activations.placements[mask->out.index];
    list.push_back(
        {{"name", op.name},
         {"phase", plan.phase.name()},
         {"direction", "state"},
         {"offset", compilation.context.dram[RegionId::kActivations].offset + placement.offset},
         {"shape", {placement.rows, mask->out.cols}},
         {"type", name_of(mask->out.format.type)},
         {"quantisation", nullptr},
         {"attend", kAttend},
         {"blocked", 0},
         {"cache_columns", mask->out.cols - plan.phase.pass_tokens},
         {"window", mask->window}});
  }
}

}  // namespace

void describe_smart_mask(const Compilation& compilation, Json& map) {
  const CacheShape& shape = compilation.context.cache;
  const SmartMaskLayout layout(shape, shape.chunk_tokens);
  Json& cache = map["kv_cache"];
  for (const char* key : {"shape", "block_positions", "position_stride"}) cache.erase(key);
  cache.update({{"layout", "smart_mask"},
                {"context_len", shape.positions},
                {"chunk_tokens", shape.chunk_tokens},
                {"widened_offset", layout.widened_offset}});
  if (layout.scale_bytes != 0) cache["quantisation"]["scales_offset"] = layout.scales_offset;
  for (const PhasePlan& plan : compilation.plans) {
    add_caches(compilation.context, plan.phase, cache["quantisation"], map["io_tensors"]);
    add_masks(compilation, plan, map["io_tensors"]);
  }
}

}  // namespace vp_npu
