#include "compiler/memory/activation_plan.hpp"

#include <algorithm>

#include "compiler/weights/matrix_layout.hpp"

namespace vp_npu {
namespace {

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

}  // namespace

ActivationPlan plan_activations(const Graph& graph, std::int64_t tokens, Space space) {
  ActivationPlan plan;
  std::vector<LiveRange> ranges = live_ranges(graph);
  for (LiveRange& range : ranges) {
    const Activation& activation = graph.activations[range.activation];
    const std::int64_t rows = activation.stage == Stage::kHead ? 1 : tokens;
    const std::int64_t pitch = activation.format.bytes(activation.cols);
    plan.placements.push_back({space, 0, rows, pitch});
    range.bytes = round_up(rows * pitch, kAlignment);
  }
  plan.placements[graph.logits].space = Space::kSystem;
  plan.dram_bytes = ranges[graph.logits].bytes;
  ranges.erase(ranges.begin() + graph.logits);

  std::int64_t& end = space == Space::kLocal ? plan.sram_bytes : plan.dram_bytes;
  const std::int64_t start = end;
  end += pack(ranges);
  for (const LiveRange& range : ranges)
    plan.placements[range.activation].offset = start + range.offset;
  return plan;
}

}  // namespace vp_npu
