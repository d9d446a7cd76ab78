#include "platform/tensors/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <iterator>
#include <tuple>

#include "models/arch/config/input_error.hpp"
#include "platform/tensors/difference_hint.hpp"
#include "platform/tensors/foreign_layouts.hpp"

namespace vp_npu {
namespace {

std::vector<TensorId> selected_ids(const DumpFolder& folder, const TensorSelection& selection) {
  std::vector<TensorId> ids;
  for (const TensorId& id : folder.ids()) {
    if (selection.contains(id)) ids.push_back(id);
  }
  return ids;
}

std::string inventory(const DumpFolder& folder) {
  const std::vector<TensorId> ids = folder.ids();
  const std::string first = dump_file_name(ids.front());
  return fmt::format("{} has {}", folder.path().string(),
                     ids.size() == 1 ? first : first + " to " + dump_file_name(ids.back()));
}

// Without a prompt on either side, ours is taken to have no unused positions.
Difference compare_tensors(const TensorId& id, Tensor ours, Tensor reference,
                           std::optional<std::int64_t> known_positions, double tolerance) {
  const bool is_mask = id.name == "mask";
  const std::int64_t positions = known_positions.value_or(is_mask ? ours.cols : ours.rows);
  drop_unused_positions(id, positions, ours);
  drop_unused_positions(id, positions, reference);
  if (is_mask && ours.rows == reference.rows && std::min(ours.cols, reference.cols) >= positions) {
    const std::int64_t cols = std::max(ours.cols, reference.cols);
    set_columns(cols, ours);
    set_columns(cols, reference);
  }
  Difference difference = measure_difference(id, ours, reference, tolerance);
  if (difference.is_found()) difference.hint = hint_for(difference, ours, reference, tolerance);
  return difference;
}

bool is_closer(const Difference& a, const Difference& b) {
  const auto remoteness = [](const Difference& difference) {
    return std::tuple(difference.shape.cols != difference.reference_shape.cols,
                      difference.shapes_differ(), difference.error);
  };
  return remoteness(a) < remoteness(b);
}

// Where a shape leaves a cache's layout open, the closest reading is the one that was meant.
Difference compare_files(const TensorId& id, const DumpFolder& ours, const DumpFolder& reference,
                         double tolerance) {
  std::optional<std::int64_t> positions = ours.positions_after(id.step);
  if (!positions) positions = reference.positions_after(id.step);
  std::vector<Tensor> our_readings = ours.readings(id, positions);
  const std::vector<Tensor> reference_readings = reference.readings(id, positions);
  // Two wrong readings could agree with each other.
  if (reference_readings.size() > 1) our_readings.resize(1);

  std::vector<Difference> differences;
  for (const Tensor& our_tensor : our_readings) {
    for (const Tensor& reference_tensor : reference_readings) {
      differences.push_back(
          compare_tensors(id, our_tensor, reference_tensor, positions, tolerance));
    }
  }
  return *std::min_element(differences.begin(), differences.end(), is_closer);
}

}  // namespace

Comparison compare_dumps(const DumpFolder& ours, const DumpFolder& reference,
                         const TensorSelection& selection, double tolerance) {
  if (!std::isfinite(tolerance) || tolerance < 0) {
    throw InputError({"", "--tolerance", fmt::format("{}", tolerance)}, "out of range",
                     "give a relative error from 0 up, such as 0.05");
  }
  const std::vector<TensorId> our_ids = selected_ids(ours, selection);
  const std::vector<TensorId> reference_ids = selected_ids(reference, selection);
  std::vector<TensorId> common;
  std::set_intersection(our_ids.begin(), our_ids.end(), reference_ids.begin(), reference_ids.end(),
                        std::back_inserter(common));
  if (common.empty()) {
    throw InputError({},
                     fmt::format("no selected tensor is in both dumps ({}, and {})",
                                 inventory(ours), inventory(reference)),
                     "dump the same steps, layers and names on both sides, and check --dump");
  }

  Comparison comparison{tolerance};
  comparison.only_ours = our_ids.size() - common.size();
  comparison.only_reference = reference_ids.size() - common.size();
  for (const TensorId& id : common) {
    comparison.steps.insert(id.step);
    Difference difference = compare_files(id, ours, reference, tolerance);
    if (difference.is_found()) {
      comparison.difference = std::move(difference);
      break;
    }
    ++comparison.matched;
    if (difference.error > comparison.worst_error) {
      comparison.worst_error = difference.error;
      comparison.worst_tensor = id;
    }
  }
  const bool has_values = std::any_of(common.begin(), common.end(),
                                      [](const TensorId& id) { return !is_step_input(id.name); });
  if (!comparison.difference && !has_values && !selection.names_only_step_inputs()) {
    throw InputError({}, "only tokens and positions are in both dumps, so no result is compared",
                     "check the files' names, or ask for just those with --dump token,position");
  }
  return comparison;
}

}  // namespace vp_npu
