#include <cmath>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/format_versions.hpp"
#include "platform/tensors/comparison.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

std::string tensors(std::int64_t count) {
  return fmt::format("{} tensor{}", count, count == 1 ? "" : "s");
}

std::string line(const std::string& label, const std::string& text) {
  return fmt::format("  {:<10}{}\n", label, text);
}

std::string difference_lines(const Difference& difference, double tolerance) {
  const TensorShape& shape = difference.shape;
  if (difference.shapes_differ()) {
    return line("shape",
                fmt::format("ours [{}, {}], reference [{}, {}]", shape.rows, shape.cols,
                            difference.reference_shape.rows, difference.reference_shape.cols));
  }
  const bool exact = is_exact(difference.id.name);
  const std::string rows = fmt::format("{} of {} rows", difference.bad_rows.size(), shape.rows);
  const std::string error = exact ? rows + " unequal"
                                  : fmt::format("{:.3g} at worst; {} past the tolerance of {}",
                                                difference.error, rows, tolerance);
  return line("error", error) +
         line("first at",
              fmt::format("row {}, column {}: ours {}, reference {}", difference.bad_rows.front(),
                          difference.column, difference.value, difference.reference_value));
}

std::string matched_line(const Comparison& comparison) {
  std::string text = tensors(comparison.matched) + (comparison.difference ? " before it" : "");
  if (comparison.worst_tensor) {
    text += fmt::format("; worst error {:.3g} in {}", comparison.worst_error,
                        describe(*comparison.worst_tensor));
  } else if (comparison.matched > 0) {
    text += ", exactly";
  }
  return line("matched", text);
}

// "0, 5 to 8".
std::string ranges_text(const std::set<std::int64_t>& steps) {
  std::string text;
  for (const std::int64_t step : steps) {
    if (steps.count(step - 1) == 0) {
      text += fmt::format("{}{}", text.empty() ? "" : ", ", step);
    } else if (steps.count(step + 1) == 0) {
      text += fmt::format(" to {}", step);
    }
  }
  return text;
}

Json id_json(const TensorId& id) {
  return {{"step", id.step}, {"layer", id.layer ? Json(*id.layer) : Json()}, {"name", id.name}};
}

// JSON has no number for NaN or infinity.
Json number_json(double value) {
  if (std::isnan(value)) return "nan";
  return std::isinf(value) ? Json(value > 0 ? "inf" : "-inf") : Json(value);
}

Json difference_json(const Difference& difference) {
  Json json = id_json(difference.id);
  json["shape"] = {difference.shape.rows, difference.shape.cols};
  json["reference_shape"] = {difference.reference_shape.rows, difference.reference_shape.cols};
  if (!difference.shapes_differ()) {
    json["error"] = number_json(difference.error);
    json["bad_rows"] = difference.bad_rows.size();
    json["row"] = difference.bad_rows.front();
    json["column"] = difference.column;
    json["value"] = number_json(difference.value);
    json["reference_value"] = number_json(difference.reference_value);
  }
  json["hint"] = difference.hint;
  return json;
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  std::string text;
  if (const std::optional<Difference>& difference = comparison.difference) {
    text = "First difference: " + describe(difference->id) + "\n" +
           difference_lines(*difference, comparison.tolerance);
    if (!difference->hint.empty()) text += line("hint", difference->hint);
  } else {
    text = fmt::format("No difference past the tolerance of {}\n", comparison.tolerance) +
           line("steps", ranges_text(comparison.steps));
  }
  text += matched_line(comparison);
  if (comparison.only_ours + comparison.only_reference > 0) {
    text += line("skipped", fmt::format("{} only in ours, {} only in the reference",
                                        tensors(comparison.only_ours), comparison.only_reference));
  }
  return text;
}

Json comparison_json(const Comparison& comparison) {
  return {{"format", kResultFormat},
          {"tolerance", comparison.tolerance},
          {"steps", comparison.steps},
          {"matched", comparison.matched},
          {"worst_error", comparison.worst_error},
          {"worst_tensor", comparison.worst_tensor ? id_json(*comparison.worst_tensor) : Json()},
          {"only_ours", comparison.only_ours},
          {"only_reference", comparison.only_reference},
          {"difference", comparison.difference ? difference_json(*comparison.difference) : Json()}};
}

}  // namespace vp_npu
