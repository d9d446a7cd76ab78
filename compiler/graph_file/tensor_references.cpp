#include "compiler/graph_file/tensor_references.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "models/arch/config/settings.hpp"

namespace vp_npu::graph_file {

Line& Line::raw(const char* key, const std::string& json) {
  members_ += fmt::format(R"({}"{}": {})", members_.empty() ? "" : ", ", key, json);
  return *this;
}

Line& Line::text(const char* key, const std::string& value) {
  return raw(key, json_text(ParameterValue(value)));
}

Line& Line::number(const char* key, double value) {
  return raw(key, fmt::format("{}", value));
}

Line& Line::number(const char* key, float value) {
  return raw(key, fmt::format("{}", value));
}

std::string TensorReferences::bound(std::int64_t value) const {
  const auto named = sizes_.find(value);
  return named != sizes_.end() ? named->second : std::to_string(value);
}

std::string TensorReferences::size(std::int64_t value) const {
  return sizes_.count(value) != 0 ? '"' + bound(value) + '"' : bound(value);
}

void TensorReferences::name(const View& view, const std::string& name) {
  names_.emplace_back(view, name);
}

bool TensorReferences::is_named(std::size_t activation) const {
  return std::any_of(names_.begin(), names_.end(),
                     [&](const auto& named) { return named.first.index == activation; });
}

std::string TensorReferences::reference(const View& view, std::int64_t rows) const {
  const Activation& whole = graph_.activations[view.index];
  // A window that runs on into further rows is the operator's matter.
  const bool is_window = view.cols > whole.cols;
  const std::int64_t cols = is_window ? whole.cols : view.cols;
  const auto holds = [&](std::int64_t first_col, std::int64_t count) {
    return std::find_if(names_.begin(), names_.end(), [&](const auto& named) {
      return named.first.index == view.index && named.first.first_col == first_col &&
             named.first.cols == count;
    });
  };
  const auto named = holds(view.first_col, cols);
  if (named == names_.end()) {
    return fmt::format("{}[{}:{}]", holds(0, whole.cols)->second, bound(view.first_col),
                       bound(view.first_col + cols));
  }
  const std::string& name = named->second;
  if (is_window || rows == whole.rows) return name;
  return fmt::format("{}[{}:{}{}, :]", name, bound(view.first_row),
                     bound(view.first_row + (rows - 1) * view.row_step + 1),
                     view.row_step == 1 ? "" : ":" + bound(view.row_step));
}

}  // namespace vp_npu::graph_file
