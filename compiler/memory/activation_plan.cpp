#include "compiler/memory/activation_plan.hpp"

#include <algorithm>
#include <set>

#include "compiler/memory/cache_layout.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kNegligibleShare = 32;  // of the SRAM

struct LiveRange {
  std::size_t activation = 0;
  std::size_t first = SIZE_MAX;  // operators
  std::size_t last = 0;
  std::int64_t bytes = 0;
  std::int64_t offset = 0;
};

std::vector<LiveRange> live_ranges(const Graph& graph) {
  std::vector<LiveRange> ranges(graph.activations.size());
  for (std::size_t op = 0; op < graph.operators.size(); ++op) {
    for (const View& view : views_of(graph.operators[op])) {
      if (!view.is_activation()) continue;
      LiveRange& range = ranges[view.index];
      range = {view.index, std::min(range.first, op), op};
      if (graph.activations[view.index].is_pinned) range = {view.index, 0, SIZE_MAX};
    }
  }
  return ranges;
}

// Largest first, each into the lowest gap that holds it. Returns the bytes used.
std::int64_t pack(std::vector<LiveRange>& ranges) {
  std::stable_sort(ranges.begin(), ranges.end(),
                   [](const LiveRange& a, const LiveRange& b) { return a.bytes > b.bytes; });
  std::int64_t end = 0;
  for (auto range = ranges.begin(); range != ranges.end(); ++range) {
    const auto collides = [&](const LiveRange& other) {
      return other.first <= range->last && range->first <= other.last &&
             other.offset < range->offset + range->bytes &&
             range->offset < other.offset + other.bytes;
    };
    for (auto other = ranges.begin();
         (other = std::find_if(ranges.begin(), range, collides)) != range;) {
      range->offset = other->offset + other->bytes;
    }
    end = std::max(end, range->offset + range->bytes);
  }
  return end;
}

std::int64_t bytes_in(const Activation& activation, const Phase& phase) {
  return phase.rows_of(activation) * activation.format.bytes(activation.cols);
}

bool may_stay(const Graph& graph, std::size_t activation) {
  return activation != graph.logits && !graph.activations[activation].is_pinned;
}

std::set<std::int64_t> sizes_that_may_stay(const Graph& graph, const Phase& phase) {
  std::set<std::int64_t> sizes;
  for (std::size_t index = 0; index < graph.activations.size(); ++index) {
    if (may_stay(graph, index)) sizes.insert(bytes_in(graph.activations[index], phase));
  }
  sizes.erase(0);
  return sizes;
}

// Activations of up to `largest` bytes go to SRAM, spread over so many cores if they have the rows.
ActivationPlan plan_activations(const Graph& graph, const Phase& phase, std::int64_t largest,
                                std::int64_t cores = 1) {
  ActivationPlan plan;
  std::vector<LiveRange> in_sram;
  std::vector<LiveRange> in_dram;
  for (LiveRange range : live_ranges(graph)) {
    const std::size_t index = plan.placements.size();
    const Activation& activation = graph.activations[index];
    const bool stays = may_stay(graph, index) && bytes_in(activation, phase) <= largest;
    const std::int64_t rows = phase.rows_of(activation);
    const std::int64_t row_bytes = activation.format.bytes(activation.cols);
    const std::int64_t pitch = stays ? spread_pitch(row_bytes, rows) : row_bytes;
    const std::int64_t core_rows = stays && cores > 1 && rows > 1 ? ceil_div(rows, cores) : 0;
    plan.placements.push_back({stays ? Space::kLocal : Space::kSystem, 0, rows, pitch, core_rows});
    range.bytes = round_up((core_rows != 0 ? core_rows : rows) * pitch, kAlignment);
    if (index == graph.logits) {
      plan.dram_bytes = range.bytes;
    } else if (activation.cols != 0) {
      (stays ? in_sram : in_dram).push_back(range);
    }
  }
  const auto place = [&](std::vector<LiveRange>& ranges, std::int64_t& end) {
    const std::int64_t start = end;
    end += pack(ranges);
    for (const LiveRange& range : ranges)
      plan.placements[range.activation].offset = start + range.offset;
  };
  place(in_sram, plan.sram_bytes);
  place(in_dram, plan.dram_bytes);
  plan.passing_cache_offset = plan.dram_bytes;
  if (!graph.cache.is_kept) plan.dram_bytes += CacheLayout(graph.cache).layer_bytes;
  return plan;
}

void add_growing_plans(const Graph& graph, const Phase& phase, std::int64_t sram_bytes,
                       std::int64_t cores, std::vector<ActivationPlan>& plans) {
  for (const std::int64_t size : sizes_that_may_stay(graph, phase)) {
    const ActivationPlan plan = plan_activations(graph, phase, size, cores);
    if (plan.sram_bytes >= sram_bytes) break;
    // What takes next to no room is not worth a search without it.
    if (plan.sram_bytes * kNegligibleShare <= sram_bytes) plans.clear();
    plans.push_back(plan);
  }
}

// The host gives every input before the launch and takes every output after it, so none share
// bytes.
ActivationPlan plan_gemm_operands(const Graph& graph) {
  ActivationPlan plan;
  for (const Activation& operand : graph.activations) {
    const std::int64_t pitch = operand.format.bytes(operand.cols);
    plan.placements.push_back({Space::kSystem, plan.dram_bytes, operand.rows, pitch});
    plan.dram_bytes += round_up(operand.rows * pitch, kAlignment);
  }
  return plan;
}

}  // namespace

std::vector<ActivationPlan> activation_plans(const Graph& graph, const Phase& phase,
                                             std::int64_t sram_bytes) {
  if (phase.is_gemm()) return {plan_gemm_operands(graph)};
  std::vector<ActivationPlan> plans{plan_activations(graph, phase, 0)};
  add_growing_plans(graph, phase, sram_bytes, /*cores=*/1, plans);
  return plans;
}

std::vector<ActivationPlan> spread_plans(const Graph& graph, const Phase& phase,
                                         std::int64_t sram_bytes, std::int64_t cores) {
  // The fixed shapes' operators address their activations themselves.
  if (phase.generates() || phase.is_gemm() || cores == 1 || graph.cache.is_smart_mask()) return {};
  std::vector<ActivationPlan> plans;
  add_growing_plans(graph, phase, sram_bytes, cores, plans);
  const auto spreads = [](const Placement& placement) { return placement.core_rows != 0; };
  while (!plans.empty() &&
         std::none_of(plans.front().placements.begin(), plans.front().placements.end(), spreads))
    plans.erase(plans.begin());
  return plans;
}

std::int64_t spread_pitch(std::int64_t row_bytes, std::int64_t rows) {
  if (rows == 1 || row_bytes <= kAlignment) return row_bytes;
  return (ceil_div(row_bytes, kAlignment) | 1) * kAlignment;
}

}  // namespace vp_npu
