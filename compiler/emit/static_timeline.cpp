#include "compiler/emit/static_timeline.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "compiler/emit/unroll.hpp"
#include "models/arch/config/format_versions.hpp"
#include "models/arch/isa/assembly.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

// A top-level array with an element on each line. An unrolled layer is too large to build in
// memory.
class ArrayWriter {
 public:
  ArrayWriter(std::ostream& out, const std::string& key) : out_(out) {
    out_ << ",\n " << Json(key) << ": [";
  }
  ~ArrayWriter() { out_ << "\n ]"; }
  ArrayWriter(const ArrayWriter&) = delete;
  ArrayWriter& operator=(const ArrayWriter&) = delete;

  void add(const Json& element) { out_ << std::exchange(separator_, ",\n  ") << element; }

 private:
  std::ostream& out_;
  const char* separator_ = "\n  ";
};

struct TileDescriber {
  const Tiling& tiling;
  const WeightImage& weights;

  Json operator()(const Embedding& /*op*/) const { return {{"tokens", tiling.rows}}; }
  Json operator()(const Sampling& /*op*/) const { return {{"cols", tiling.cols}}; }
  Json operator()(const Rowwise& op) const {
    return {{"tokens", tiling.rows}, {"cols", tiling.cols * op.unit_cols}};
  }
  Json operator()(const Attention& /*op*/) const {
    return {{"tokens", tiling.rows},
            {"heads", tiling.depth},
            {"positions", tiling.cols},
            {"halves", tiling.halves}};
  }
  Json operator()(const MaskedAttention& op) const { return (*this)(op.inner); }
  Json operator()(const MaskWrite& /*op*/) const {
    return {{"tokens", tiling.rows}, {"cols", tiling.cols}};
  }
  Json operator()(const CacheAppend& /*op*/) const {
    return {{"tokens", tiling.rows}, {"heads", tiling.depth}};
  }
  Json operator()(const KeyRearrangement& /*op*/) const {
    return {{"rows", tiling.rows}, {"positions", tiling.cols}};
  }
  Json operator()(const CacheReorder& /*op*/) const {
    return {{"heads", tiling.depth}, {"positions", tiling.cols}};
  }
  Json operator()(const Call& /*op*/) const { return nullptr; }
  Json operator()(const RangeLimit& /*op*/) const { return {{"tokens", tiling.rows}}; }
  Json operator()(const Routing& /*op*/) const { return {{"tokens", tiling.rows}}; }
  Json operator()(const Mixture& /*op*/) const {
    return {{"tokens", tiling.rows}, {"cols", tiling.cols}};
  }
  Json operator()(const Projection& op) const {
    return {{"m", tiling.rows},
            {"n", tiling.cols},
            {"k", tiling.depth * weights.constants[op.weights].layout.panels.front().cols},
            {"weights_n", tiling.stream_cols},
            {"keeps", tiling.keeps_input ? "input" : "sums"},
            {"normalises", tiling.normalises},
            {"caches_weights", tiling.caches_weights}};
  }
};

void write_schedule(const Network& network, const PhasePlan& plan, std::ostream& out) {
  constexpr std::array kStages{"input", "layer", "output", "head", "setup", "send", "receive"};
  ArrayWriter schedule(out, plan.phase.name() + "_schedule");
  for (std::size_t index = 0; index < plan.tilings.size(); ++index) {
    const Operator& op = network.graph.operators[index];
    const Tiling& tiling = plan.tilings[index];
    if (tiling.is_absorbed) continue;
    schedule.add({{"op", op.name},
                  {"stage", kStages.at(static_cast<std::size_t>(op.stage))},
                  {"tile", std::visit(TileDescriber{tiling, network.weights}, op.work)},
                  {"tiles_in_flight", tiling.slots},
                  {"cores", plan.cores},
                  {"token_ways", tiling.token_ways},
                  {"estimate_ms", plan.estimates_ms[index]}});
  }
}

Json tile_node(const Stream& stream, const Instruction& instruction, std::int64_t id) {
  return {{"tile_id", id},
          {"op", stream.operators[instruction.operator_id]},
          {"opcode", info_of(instruction.opcode).name},
          {"engine", queue_name(instruction.queue)}};
}

// The fields that are not 0, as assembly writes them.
Json fields(const Instruction& instruction) {
  const std::vector<FieldInfo>& infos = fields_of(info_of(instruction.opcode).format);
  Json written = Json::object();
  for (const Term& term : instruction.terms)
    written[infos[term.field].name] = disassemble_field(instruction, term.field);
  return written;
}

// Calls `visit(instruction, tile id, enclosing loops)` for each engine command.
template <class Visit>
void for_each_tile(const Stream& stream, Visit&& visit) {
  Json loops = Json::array();
  std::int64_t id = 0;
  for (const Instruction& instruction : stream.entries.front().sections.front().instructions) {
    if (instruction.opcode == Opcode::kLoopBegin) {
      const Json loop = fields(instruction);
      loops.push_back({{"index", loop.at("index")}, {"count", loop.at("count")}});
    }
    if (instruction.opcode == Opcode::kLoopEnd) loops.erase(loops.size() - 1);
    if (info_of(instruction.opcode).unit != Unit::kSequencer) visit(instruction, id++, loops);
  }
}

void write_tile_dag(const Stream& stream, const std::string& phase, std::ostream& out) {
  std::map<std::uint16_t, std::vector<std::int64_t>> signallers;
  std::vector<std::uint16_t> operators;  // by tile
  for_each_tile(stream,
                [&](const Instruction& instruction, std::int64_t id, const Json& /*loops*/) {
                  operators.push_back(instruction.operator_id);
                  for (const SemaphoreUse& use : instruction.signals)
                    signallers[use.id].push_back(id);
                });

  ArrayWriter dag(out, phase + "_tile_dag");
  std::map<QueueId, std::int64_t> last_on_queue;
  for_each_tile(stream, [&](const Instruction& instruction, std::int64_t id, const Json& loops) {
    std::vector<std::int64_t> earlier;
    std::vector<std::int64_t> carried;
    if (last_on_queue.count(instruction.queue) != 0)
      earlier.push_back(last_on_queue[instruction.queue]);
    last_on_queue[instruction.queue] = id;
    for (const SemaphoreUse& use : instruction.waits) {
      const std::vector<std::int64_t>& all = signallers[use.id];
      const auto later = std::lower_bound(all.begin(), all.end(), id);
      if (later == all.begin()) continue;  // another core signals it
      earlier.push_back(*std::prev(later));
      if (later != all.end() && !loops.empty() && operators[*later] == instruction.operator_id)
        carried.push_back(*later);
    }
    Json node = tile_node(stream, instruction, id);
    node.update(
        {{"dependencies", earlier}, {"loop_carried_dependencies", carried}, {"loops", loops}});
    dag.add(node);
  });
}

void write_power_plan(const PhasePlan& plan, std::ostream& out) {
  const PowerEstimate& estimate = plan.power_estimate;
  out << ",\n \"" << plan.phase.name() << "_power_plan\": "
      << Json{{"operating_point", plan.power.point},
              {"dma_limit_mb_per_s", plan.power.dma_mb_per_s},
              {"energy_mj", estimate.energy_pj / 1e9},
              {"avg_power_mw", estimate.mean_mw},
              {"peak_power_mw", estimate.peak_mw}};
}

void write_dma_plan(const Stream& stream, const std::string& phase, std::ostream& out) {
  ArrayWriter plan(out, phase + "_dma_plan");
  for_each_tile(stream,
                [&](const Instruction& instruction, std::int64_t id, const Json& /*loops*/) {
                  if (info_of(instruction.opcode).unit != Unit::kDma) return;
                  Json node = tile_node(stream, instruction, id);
                  node.update(fields(instruction));
                  plan.add(node);
                });
}

}  // namespace

void write_static_timeline(const Compilation& compilation, const CostModel& costs,
                           std::optional<std::int64_t> unrolled_layer, std::ostream& out) {
  Json estimates;
  for (const CompiledPhase& phase : compilation.context.phases)
    estimates[phase.name] = *phase.estimate_ms;
  out << "{\n \"format\": " << kTimelineFormat << ",\n \"estimates_ms\": " << estimates;
  if (unrolled_layer) out << ",\n \"unrolled_layer\": " << *unrolled_layer;

  for (std::size_t index = 0; index < compilation.plans.size(); ++index) {
    const Phase& phase = compilation.plans[index].phase;
    const Stream& stream = compilation.streams[index];
    write_schedule(compilation.network_of(phase), compilation.plans[index], out);
    write_power_plan(compilation.plans[index], out);
    write_tile_dag(stream, phase.name(), out);
    write_dma_plan(stream, phase.name(), out);
    if (!unrolled_layer) continue;

    ArrayWriter unrolled(out, phase.name() + "_unrolled_tile_dag");
    unroll_layer(stream, phase, *unrolled_layer, costs, compilation.mac_cols,
                 [&](const UnrolledTile& tile) {
                   Json node = tile_node(stream, *tile.command.instruction, tile.id);
                   node.update({{"dependencies", tile.dependencies},
                                {"start_ns", std::llround(tile.start_ns)},
                                {"latency_ns", std::llround(tile.latency_ns)}});
                   unrolled.add(node);
                 });
  }
  out << "\n}\n";
}

}  // namespace vp_npu
