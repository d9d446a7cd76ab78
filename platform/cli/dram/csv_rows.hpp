// The rows of a table as spreadsheets save it, with quoted cells that may hold anything.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace vp_npu {

class CsvRows {
 public:
  // `text` is decoded, and outlives this.
  CsvRows(std::string_view text, char separator, std::string source)
      : rest_(text), separator_(separator), source_(std::move(source)) {}

  // Skips comments and rows without values. False at the end. Throws InputError.
  bool next();

  // Without their padding and outer quotes. Empty ones at the end of the row are left out.
  const std::vector<std::string_view>& cells() const { return cells_; }
  char separator() const { return separator_; }
  std::string place() const;  // "FILE:LINE"

 private:
  std::string_view take_cell();

  std::string_view rest_;
  char separator_;
  std::string source_;
  std::int64_t line_ = 0;  // on which the row starts
  std::int64_t next_line_ = 1;
  std::vector<std::string_view> cells_;
};

}  // namespace vp_npu
