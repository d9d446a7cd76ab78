#include "compiler/graph_file/tensor_scope.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <set>

#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

constexpr const char* kForms = R"(write "x", "x[0:64]" for columns, or "x[0:8, :]" for rows)";

struct Stride {
  std::int64_t first, count, step;
};

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (letter == separator) {
      pieces.emplace_back();
    } else if (letter != ' ' || !pieces.back().empty()) {
      pieces.back() += letter;
    }
  }
  return pieces;
}

// As NumPy's first:end:step.
Stride read_range(const std::string& text, std::int64_t total, const char* noun,
                  const Fields& fields, const std::string& key) {
  const std::vector<std::string> bounds = split(text, ':');
  if (bounds.size() < 2 || bounds.size() > 3) fields.refuse(key, "this is not a slice", kForms);
  const auto bound = [&](std::size_t index, std::int64_t usual) {
    const bool is_given = index < bounds.size() && !bounds[index].empty();
    return is_given ? fields.sizes().evaluate(bounds[index], fields.place(key)) : usual;
  };
  const std::int64_t first = bound(0, 0);
  const std::int64_t end = bound(1, total);
  const std::int64_t step = checked_size(bound(2, 1), fields.place(key));
  if (first < 0 || first >= end || end > total) {
    fields.refuse(key, fmt::format("{}:{} is not within its {} {}", first, end, total, noun),
                  "count from 0, and end just past the last one");
  }
  const std::int64_t count = ceil_div(end - first, step);
  return {first, count, count == 1 ? 1 : step};
}

// `writes` rise by their first rows, and skip none.
bool cover_rows(const std::vector<Slice>& writes, const Slice& read, std::int64_t col) {
  std::int64_t row = read.first_row;  // the first that is not known to be written
  for (const Slice& write : writes) {
    if (col < write.first_col || col >= write.first_col + write.cols) continue;
    if (write.first_row <= row && row <= write.last_row())
      row += round_up(write.last_row() + 1 - row, read.row_step);
  }
  return row > read.last_row();
}

}  // namespace

std::string shape_text(std::int64_t rows, std::int64_t cols) {
  return rows == 0 ? fmt::format("{} columns", cols) : fmt::format("{} x {}", rows, cols);
}

Slice TensorScope::add(const Tensor& tensor, bool takes_over) {
  const Slice all{network_.tensors.size(), 0, tensor.cols, 0, tensor.rows};
  add_alias(tensor.name, all, tensor.place, takes_over);
  network_.tensors.push_back(tensor);
  written_.emplace_back();
  return all;
}

void TensorScope::add_alias(const std::string& name, const Slice& slice, const Origin& place,
                            bool takes_over) {
  if (has(name) && !takes_over) {
    throw InputError(place, "there already is a tensor " + name,
                     R"(choose another name; an operator writes to that tensor with "out")");
  }
  names_[name] = slice;
}

Slice TensorScope::find(const Fields& fields, const std::string& key) const {
  const std::string reference = fields.text(key);
  const std::string name = tensor_name_in(reference);
  if (!has(name)) {
    std::vector<std::string> known;
    for (const auto& entry : names_) known.push_back(entry.first);
    const std::optional<std::string> meant = nearest(printable(name), known);
    fields.refuse(key, "there is no such tensor",
                  meant ? "did you mean " + *meant + "?"
                        : "name an earlier operator's result, or add it to the graph's tensors");
  }
  Slice slice = names_.at(name);
  if (name == reference) return slice;

  const std::vector<std::string> ranges =
      split(reference.substr(name.size() + 1, reference.size() - name.size() - 2), ',');
  if (reference.back() != ']' || ranges.size() > 2)
    fields.refuse(key, "this is not a slice", kForms);
  const Stride cols = read_range(ranges.back(), slice.cols, "columns", fields, key);
  if (cols.step != 1) fields.refuse(key, "columns cannot be skipped", "leave the step out");
  slice.first_col += cols.first;
  slice.cols = cols.count;
  if (ranges.size() == 1 || ranges.front() == ":") return slice;

  if (slice.rows == 0 || network_.tensors[slice.tensor].routing)
    fields.refuse(key, "its rows are counted only as it runs", "slice its columns alone");
  const Stride rows = read_range(ranges.front(), slice.rows, "rows", fields, key);
  slice.first_row += rows.first * slice.row_step;
  slice.rows = rows.count;
  slice.row_step = rows.count == 1 ? 1 : slice.row_step * rows.step;
  return slice;
}

void TensorScope::mark_written(Slice slice) {
  std::vector<Slice>& writes = written_[slice.tensor];
  if (slice.row_step != 1) {
    writes.push_back({slice.tensor, slice.first_col, slice.cols, slice.last_row(), 1});
    slice.rows = slice.row_step = 1;
  }
  writes.push_back(slice);
  std::sort(writes.begin(), writes.end(),
            [](const Slice& a, const Slice& b) { return a.first_row < b.first_row; });
}

bool TensorScope::is_written(const Slice& slice) const {
  const std::vector<Slice>& writes = written_[slice.tensor];
  // A gap among the columns starts with the slice, or where a write ends.
  std::set<std::int64_t> starts{slice.first_col};
  for (const Slice& write : writes) starts.insert(write.first_col + write.cols);
  return std::all_of(starts.find(slice.first_col), starts.lower_bound(slice.first_col + slice.cols),
                     [&](std::int64_t col) { return cover_rows(writes, slice, col); });
}

}  // namespace vp_npu::graph_file
