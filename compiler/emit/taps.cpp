#include "compiler/emit/taps.hpp"

namespace vp_npu {
namespace {

void locate(const View& view, const PhasePlan& plan, Tap& tap) {
  const Placement& placement = plan.activations.placements[view.index];
  tap.offset = placement.offset + view.first_row * placement.pitch + view.bytes(view.first_col);
  tap.pitch = placement.pitch;
  tap.core_rows = placement.core_rows;
}

void locate_masks(const MaskedAttention& op, const Graph& graph, const PhasePlan& plan, Tap& tap) {
  tap.place = Tap::Place::kStoredMask;
  tap.cols = op.mask.cols;
  tap.format = op.mask.format;
  locate(op.mask, plan, tap);
  if (!op.window_mask.exists()) return;
  tap.full_every = graph.windows.full_every;
  tap.windowed_offset = plan.activations.placements[op.window_mask.index].offset;
}

}  // namespace

std::vector<Tap> list_taps(const Graph& graph, const PhasePlan& plan) {
  std::vector<Tap> taps;
  for (const auto& [name, after, view] : graph.exposed) {
    if (plan.tilings[after].is_absorbed) continue;
    Tap& tap = taps.emplace_back(Tap{name, plan.operator_id(after), graph.operators[after].stage});
    tap.cols = view.cols;
    tap.rows = graph.operators[after].rows;
    tap.format = view.format;
    const auto* masked = std::get_if<MaskedAttention>(&graph.operators[after].work);
    if (!view.exists() && masked != nullptr) {
      locate_masks(*masked, graph, plan, tap);
    } else if (!view.exists()) {
      tap.place = Tap::Place::kMask;
      tap.pitch = plan.tilings[after].depth;
    } else if (view.is_cache()) {
      tap.place = view.kind == View::Kind::kKeys ? Tap::Place::kKeys : Tap::Place::kValues;
      tap.offset = graph.cache.is_kept ? 0 : plan.activations.passing_cache_offset;
      // smart_mask has the token of the context's last slot only among the pass's own.
      if (const auto* append = std::get_if<CacheAppend>(&graph.operators[after].work))
        locate(tap.place == Tap::Place::kKeys ? append->keys : append->values, plan, tap);
    } else {
      const bool on_chip = plan.activations.placements[view.index].space == Space::kLocal;
      tap.place = on_chip ? Tap::Place::kSram : Tap::Place::kActivations;
      locate(view, plan, tap);
    }
  }
  return taps;
}

std::vector<EndTensor> list_ends(const Graph& graph, const PhasePlan& plan) {
  std::vector<EndTensor> ends;
  for (const auto& [index, is_input] : graph.ends) {
    const Activation& activation = graph.activations[index];
    const Placement& placement = plan.activations.placements[index];
    ends.push_back({activation.name, is_input, placement.offset, placement.rows, activation.cols,
                    activation.format.type});
  }
  return ends;
}

}  // namespace vp_npu
