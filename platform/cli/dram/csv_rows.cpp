#include "platform/cli/dram/csv_rows.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

// Of the cell that starts with a quote, in which two quotes stand for one.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at, 2) == "\"\"") at = text.find('"', at + 2);
  return at;
}

}  // namespace

bool CsvRows::next() {
  for (cells_.clear(); cells_.empty() && !rest_.empty();) {
    line_ = next_line_++;
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    if (rest_.substr(0, 1) == "#") rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    for (bool goes_on = true; goes_on;) {
      if (cells_.size() == kMostColumns) {
        throw InputError({place()}, "the row is " + over_limit(kMostColumns, "columns"),
                         "check that it is the right file");
      }
      cells_.push_back(take_cell());
      goes_on = !rest_.empty() && rest_.front() == separator_;
      rest_.remove_prefix(std::min<std::size_t>(1, rest_.size()));
    }
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (!cells_.empty() && cells_.front().substr(0, 1) == "#") cells_.clear();  // a quoted comment
  }
  return !cells_.empty();
}

std::string_view CsvRows::take_cell() {
  while (!rest_.empty() && rest_.front() == ' ') rest_.remove_prefix(1);
  const std::size_t close = rest_.substr(0, 1) == "\"" ? closing_quote(rest_) : 0;
  if (close == std::string_view::npos)
    throw InputError({place()}, "a quote is never closed", "close it, or remove it");
  next_line_ += std::count(rest_.begin(), rest_.begin() + close, '\n');
  std::size_t end = close;
  while (end < rest_.size() && rest_[end] != separator_ && rest_[end] != '\n') ++end;
  const std::string_view cell = without_padding(rest_.substr(0, end));
  rest_.remove_prefix(end);
  return close != 0 && cell.size() == close + 1 ? without_padding(cell.substr(1, close - 1)) : cell;
}

std::string CsvRows::place() const {
  return fmt::format("{}:{}", source_, line_);
}

}  // namespace vp_npu
