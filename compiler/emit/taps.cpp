#include "compiler/emit/taps.hpp"

namespace vp_npu {

std::vector<Tap> list_taps(const Graph& graph, const PhasePlan& plan) {
  std::vector<Tap> taps;
  for (const auto& [name, after, view] : graph.exposed) {
    if (plan.tilings[after].is_absorbed) continue;
    Tap& tap = taps.emplace_back(Tap{name, plan.operator_id(after), graph.operators[after].stage});
    tap.cols = view.cols;
    tap.format = view.format;
    if (!view.exists()) {
      tap.place = Tap::Place::kMask;
      tap.pitch = plan.tilings[after].depth;
    } else if (view.is_cache()) {
      tap.place = view.kind == View::Kind::kKeys ? Tap::Place::kKeys : Tap::Place::kValues;
      tap.offset = graph.cache.is_kept ? 0 : plan.activations.passing_cache_offset;
    } else {
      const Placement& placement = plan.activations.placements[view.index];
      tap.place = placement.space == Space::kLocal ? Tap::Place::kSram : Tap::Place::kActivations;
      tap.offset = placement.offset + view.bytes(view.first_col);
      tap.pitch = placement.pitch;
    }
  }
  return taps;
}

}  // namespace vp_npu
