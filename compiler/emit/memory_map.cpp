#include "compiler/emit/memory_map.hpp"

#include <nlohmann/json.hpp>

#include "compiler/emit/smart_mask_map.hpp"
#include "compiler/memory/cache_layout.hpp"
#include "compiler/memory/sram_plan.hpp"
#include "firmware/parameter_block.h"
#include "models/arch/config/format_versions.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

Json regions(const Context& context) {
  Json list = Json::array();
  for (std::size_t id = 0; id < kRegionNames.size(); ++id) {
    const DramRegion& region = context.dram.regions[id];
    list.push_back(
        {{"name", kRegionNames[id]}, {"offset", region.offset}, {"bytes", region.bytes}});
  }
  return list;
}

Json streams(const Context& context) {
  Json list = Json::array();
  for (const CompiledPhase* phase : context.all_streams()) {
    list.push_back({{"file", phase->file_name()},
                    {"entry", phase->name},
                    {"offset", phase->stream_offset},
                    {"bytes", phase->stream.size()}});
  }
  return list;
}

Json quantisation(const WeightFormat& format) {
  if (!is_integer(format.stored) || format.stored == DataType::kInt32) return nullptr;
  return {{"scale_type", name_of(kScaleType)}, {"group_size", format.group}};
}

Json quantisation(const RowFormat& format) {
  if (format.block_cols == 0) return nullptr;
  return {{"scale_type", name_of(format.scale_type())},
          {"group_size", format.block_cols},
          {"zero_points", format.zero_points}};
}

Json weights(const Network& network, const DramPlan& dram) {
  Json list = Json::array();
  for (std::size_t index = 0; index < network.graph.constants.size(); ++index) {
    const Constant& constant = network.graph.constants[index];
    const StoredConstant& stored = network.weights.constants[index];
    const std::int64_t offset = dram[RegionId::kWeights].offset + stored.offset;
    Json entry{{"name", constant.name},
               {"shape", {constant.rows, constant.cols}},
               {"type", name_of(constant.format.stored)},
               {"quantisation", quantisation(constant.format)},
               {"offset", offset},
               {"bytes", stored.layout.bytes},
               {"layer_stride", stored.layer_stride}};
    for (const Panels& panels : stored.layout.panels) {
      entry["panels"].push_back({{"count", panels.count},
                                 {"cols", panels.cols},
                                 {"row_bytes", panels.row_bytes},
                                 {"offset", offset + panels.offset}});
    }
    if (constant.experts > 1)
      entry.update({{"experts", constant.experts}, {"expert_stride", stored.expert_stride}});
    if (constant.in_adapter)
      entry["adapter_offset"] = stored.offset - network.weights.adapter_offset;
    if (stored.layout.has_row_scales)
      entry["row_scales_offset"] = offset + stored.layout.row_scales_offset;
    list.push_back(entry);
  }
  return list;
}

Json kv_cache(const Compilation& compilation, const CacheShape& shape, RegionId region) {
  if (!shape.is_kept || shape.heads == 0) return nullptr;
  const CacheLayout layout(shape);
  Json cache{{"layout", "static"},
             {"location", shape.in_sram ? "sram" : "dram"},
             {"type", name_of(shape.format.type)},
             {"quantisation", quantisation(shape.format)},
             {"shape", {shape.heads, shape.positions, shape.head_dim}},
             {"sequences", shape.sequences},
             {"sequence_stride", compilation.graph.layers * layout.layer_stride},
             {"block_positions", shape.block_positions},
             {"layer_stride", layout.layer_stride},
             {"head_stride", layout.head_stride},
             {"position_stride", layout.position_stride}};
  for (std::int64_t layer = 0; layer < compilation.graph.layers; ++layer) {
    const std::int64_t base = compilation.context.dram[region].offset + layer * layout.layer_stride;
    cache["layers"].push_back({{"k_base", base}, {"v_base", base + layout.values_offset}});
  }
  return cache;
}

Json describe(const Buffer& buffer) {
  return {{"offset", buffer.offset}, {"slots", buffer.slots}, {"slot_bytes", buffer.slot_bytes()}};
}

Json sram_plan(const Compilation& compilation, const PhasePlan& plan) {
  const Graph& graph = compilation.network_of(plan.phase).graph;
  Json sram{{"cores", plan.cores}, {"bytes", plan.sram_bytes}, {"stream", describe(plan.stream)}};
  for (std::size_t index = 0; index < graph.activations.size(); ++index) {
    const Activation& activation = graph.activations[index];
    const Placement& placement = plan.activations.placements[index];
    if (activation.cols == 0) continue;
    const bool in_sram = placement.space == Space::kLocal;
    sram["activations"].push_back(
        {{"name", activation.name},
         {"shape", {placement.rows, activation.cols}},
         {"type", name_of(activation.format.type)},
         {"quantisation", quantisation(activation.format)},
         {"pitch", placement.pitch},
         {"memory", in_sram ? "sram" : "dram"},
         {"offset", placement.offset +
                        (in_sram ? 0 : compilation.context.dram[RegionId::kActivations].offset)}});
    if (placement.core_rows != 0) sram["activations"].back()["rows_per_core"] = placement.core_rows;
  }
  for (std::size_t op = 0; op < graph.operators.size(); ++op) {
    if (plan.tilings[op].is_absorbed) continue;
    Json& buffers = sram["buffers"][graph.operators[op].name] = Json::object();
    if (!plan.prefetches && plan.tilings[op].stream_bytes != 0)
      buffers["stream"] = describe(stream_of(plan, plan.tilings[op]));
    for (std::size_t use = 0; use < kBufferNames.size(); ++use) {
      const Buffer& buffer = plan.tilings[op].buffers[use];
      if (buffer.bytes() != 0) buffers[kBufferNames[use]] = describe(buffer);
    }
  }
  return sram;
}

Json end_tensors(const Context& context) {
  Json list = Json::array();
  for (const EndTensor& end : context.ends) {
    list.push_back({{"name", end.name},
                    {"direction", end.is_input ? "input" : "output"},
                    {"offset", context.dram[RegionId::kActivations].offset + end.offset},
                    {"shape", {end.rows, end.cols}},
                    {"type", name_of(end.type)},
                    {"quantisation", nullptr}});
  }
  return list;
}

Json tensor(const char* name, const char* direction, std::int64_t offset, std::int64_t length,
            DataType type) {
  return {{"name", name},          {"direction", direction},
          {"offset", offset},      {"shape", Json::array({length})},
          {"type", name_of(type)}, {"quantisation", nullptr}};
}

Json io_tensors(const Compilation& compilation) {
  if (!compilation.context.ends.empty()) return end_tensors(compilation.context);
  const DramPlan& dram = compilation.context.dram;
  const Activation& logits = compilation.graph.activations[compilation.graph.logits];
  const DramRegion& prompt = dram[RegionId::kPrompt];
  Json scores = tensor("logits", "output", dram[RegionId::kActivations].offset, logits.cols,
                       logits.format.type);
  if (const auto& affine = compilation.graph.logits_quantisation)
    scores["quantisation"] = {{"scale", affine->scale}, {"offset", affine->offset}};
  if (logits.stage == Stage::kOutput)
    scores["shape"] = {compilation.context.phases.front().pass_tokens, logits.cols};
  return {tensor("prompt", "input", prompt.offset, prompt.bytes / bytes_of(DataType::kInt32),
                 DataType::kInt32),
          scores,
          tensor("next_token", "output",
                 dram[RegionId::kParameters].offset + VP_NPU_PARAM_SEQUENCE +
                     VP_NPU_SEQUENCE_NEXT_TOKEN,
                 1, DataType::kInt32)};
}

}  // namespace

void write_memory_map(const Compilation& compilation, std::ostream& out) {
  const Context& context = compilation.context;
  Json map{{"format", kMemoryMapFormat},
           {"dram",
            {{"bytes", context.dram.bytes()},
             {"regions", regions(context)},
             {"streams", streams(context)}}},
           {"io_tensors", io_tensors(compilation)},
           {"kv_cache", kv_cache(compilation, context.cache, RegionId::kKvCache)},
           {"weights", weights(compilation, context.dram)}};
  if (compilation.encoder) {
    const CacheShape& cross = compilation.graph.cross_cache;
    map["cross_cache"] = kv_cache(compilation, cross, RegionId::kCrossCache);
    map["encoder_weights"] = weights(*compilation.encoder, context.dram);
    map["io_tensors"].push_back(
        tensor("audio", "input", context.dram[RegionId::kActivations].offset,
               Speech{0, 0, cross.positions}.padded_samples(), DataType::kFp32));
  }
  for (const PhasePlan& plan : compilation.plans)
    map["sram"][plan.phase.name()] = sram_plan(compilation, plan);
  if (context.cache.is_smart_mask()) describe_smart_mask(compilation, map);
  out << map.dump(2) << '\n';
}

}  // namespace vp_npu
