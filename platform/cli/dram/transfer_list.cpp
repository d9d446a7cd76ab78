#include "platform/cli/dram/transfer_list.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "models/arch/config/files.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"
#include "platform/cli/dram/cell_number.hpp"
#include "platform/cli/dram/csv_rows.hpp"

namespace vp_npu {
namespace {

enum Column : std::uint8_t { kOp, kAddress, kRunBytes, kStrideBytes, kRows };

constexpr std::array<std::string_view, 5> kColumns{"op", "address", "run_bytes", "stride_bytes",
                                                   "rows"};
constexpr const char* kWriteHeader = "start the file with op,address,run_bytes,stride_bytes,rows";
constexpr int kMostTitleRows = 20;

// Runs may overlap, so the capacity alone does not bound a list's bytes.
constexpr double kMostBytes = 0x1p56;

std::optional<Direction> direction_named(std::string_view cell) {
  if (same_word(cell, "r") || same_word(cell, "read")) return Direction::kRead;
  if (same_word(cell, "w") || same_word(cell, "write")) return Direction::kWrite;
  return std::nullopt;
}

std::size_t column_names_in(const CsvRows& row) {
  return std::count_if(kColumns.begin(), kColumns.end(), [&](std::string_view name) {
    return std::any_of(row.cells().begin(), row.cells().end(),
                       [&](std::string_view cell) { return same_word(cell, name); });
  });
}

// The row that is most like it, with any separator. Titles may stand above it, but no transfer.
CsvRows find_header(std::string_view text, const std::string& source) {
  std::optional<CsvRows> best;
  for (const char separator : {',', ';', '\t'}) {
    CsvRows rows(text, separator, source);
    for (int row = 0; row <= kMostTitleRows && rows.next(); ++row) {
      if (!best || column_names_in(rows) > column_names_in(*best)) best = rows;
      if (column_names_in(*best) == kColumns.size()) return *best;
      if (std::any_of(rows.cells().begin(), rows.cells().end(), direction_named)) break;
    }
  }
  if (!best) throw InputError({source}, "the file is empty", kWriteHeader);
  return *best;
}

class ListReader {
 public:
  ListReader(CsvRows header, std::int64_t capacity_bytes)
      : rows_(std::move(header)), capacity_bytes_(capacity_bytes), width_(rows_.cells().size()) {
    const std::vector<std::string_view>& cells = rows_.cells();
    for (std::size_t column = 0; column < kColumns.size(); ++column) {
      const auto is_it = [&](std::string_view cell) { return same_word(cell, kColumns[column]); };
      if (std::count_if(cells.begin(), cells.end(), is_it) != 1) {
        throw InputError({rows_.place()},
                         fmt::format("the header needs one column {}", kColumns[column]),
                         kWriteHeader);
      }
      places_[column] = std::find_if(cells.begin(), cells.end(), is_it) - cells.begin();
    }
  }

  void read(const std::function<void(Direction, const Region&)>& visit) {
    if (!rows_.next())
      throw InputError({rows_.place()}, "there are no transfers",
                       "add a line such as R,0,4096,4096,1");
    const std::size_t last_needed = *std::max_element(places_.begin(), places_.end());
    do {
      const std::size_t width = rows_.cells().size();
      if (width <= last_needed || width > width_) {
        throw InputError({rows_.place()},
                         fmt::format("it has {} values, and the header {}", width, width_),
                         "give one for each column");
      }
      const std::optional<Direction> direction = direction_named(cell(kOp));
      if (!direction) throw InputError(origin(kOp), "no such operation", "use R or W");
      visit(*direction, region());
    } while (rows_.next());
  }

 private:
  Region region() {
    const std::int64_t address = number(kAddress, 0);
    const Shape shape{number(kRunBytes, 1), number(kRows, 1), number(kStrideBytes, 0)};
    const auto rows = static_cast<double>(shape.rows);
    if ((rows - 1) * shape.row_pitch + shape.run_bytes + address > capacity_bytes_) {
      throw InputError({rows_.place()},
                       fmt::format("the transfer ends beyond the DRAM's {} bytes", capacity_bytes_),
                       "count addresses from 0, or raise hardware.dram.capacity_gb");
    }
    bytes_ += rows * shape.run_bytes;
    if (bytes_ > kMostBytes)
      throw InputError(origin(kRows), "the list has more bytes than can be counted", "shorten it");
    return {static_cast<Address>(address), shape};
  }

  std::int64_t number(Column column, std::int64_t lowest) const {
    const auto [value, problem] = cell_number(cell(column), rows_.separator());
    if (problem == nullptr && value >= lowest) return value;
    throw InputError(
        origin(column), problem != nullptr ? problem : "out of range",
        fmt::format("write a number from {} up in plain digits, such as 4096 or 0x1000", lowest));
  }

  std::string_view cell(Column column) const { return rows_.cells()[places_[column]]; }
  Origin origin(Column column) const {
    return {rows_.place(), std::string(kColumns[column]), printable(std::string(cell(column)))};
  }

  CsvRows rows_;
  std::int64_t capacity_bytes_;
  std::size_t width_;  // of the header
  std::array<std::size_t, kColumns.size()> places_{};
  double bytes_ = 0;
};

}  // namespace

void read_transfer_list(const std::filesystem::path& path, std::int64_t capacity_bytes,
                        const std::function<void(Direction, const Region&)>& visit) {
  const std::string text = read_text_file(path, kMaxListingBytes);
  const ListReader reader(find_header(text, path.string()), capacity_bytes);
  // A mistake in the last line should not wait for all the others to be timed.
  ListReader(reader).read([](Direction, const Region&) {});
  ListReader(reader).read(visit);
}

}  // namespace vp_npu
