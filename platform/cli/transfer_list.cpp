#include "platform/cli/transfer_list.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <fmt/core.h>
#include <string_view>
#include <vector>

#include "models/arch/config/files.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

enum Column : std::uint8_t { kOp, kAddress, kRunBytes, kStrideBytes, kRows };

constexpr std::array<std::string_view, 5> kColumns{"op", "address", "run_bytes", "stride_bytes",
                                                   "rows"};
constexpr const char* kWriteHeader = "start the file with op,address,run_bytes,stride_bytes,rows";
constexpr std::string_view kSeparators = ",;\t";

// Runs may overlap, so the capacity alone does not bound a list's bytes.
constexpr double kMostBytes = 0x1p56;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kPadding = " \"";
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::equal(text.begin(), text.end(), lower_case.begin(), lower_case.end(),
                    [](unsigned char given, char wanted) { return std::tolower(given) == wanted; });
}

class ListReader {
 public:
  ListReader(const std::filesystem::path& path, std::int64_t capacity_bytes)
      : source_(path.string()),
        text_(decode_text(read_file(path), source_)),
        rest_(text_),
        capacity_bytes_(capacity_bytes) {}

  void read(const std::function<void(Direction, const Region&)>& visit) {
    if (!next_line()) throw InputError({source_}, "the file is empty", kWriteHeader);
    read_header();
    if (!next_line())
      throw InputError({source_}, "there are no transfers", "add a line such as R,0,4096,4096,1");
    do {
      if (cells_.size() != width_) {
        throw InputError({place()},
                         fmt::format("it has {} values, and the header {}", cells_.size(), width_),
                         "give one for each column");
      }
      visit(direction(), region());
    } while (next_line());
  }

 private:
  // Skips comments and lines without values. The first line sets the separator.
  bool next_line() {
    while (!rest_.empty()) {
      const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(line.size());
      rest_.remove_prefix(rest_.substr(0, 2) == "\r\n" ? 2
                                                       : std::min<std::size_t>(rest_.size(), 1));
      ++line_;
      const std::size_t first = line.find_first_not_of(",;\t \"");
      if (first == std::string_view::npos || line[first] == '#') continue;
      split(line);
      return true;
    }
    return false;
  }

  void split(std::string_view line) {
    if (const std::size_t found = line.find_first_of(kSeparators);
        width_ == 0 && found != std::string_view::npos) {
      separator_ = line[found];
    }
    cells_.clear();
    for (std::size_t start = 0; start <= line.size();) {
      const std::size_t end = std::min(line.find(separator_, start), line.size());
      cells_.push_back(trimmed(line.substr(start, end - start)));
      start = end + 1;
    }
    while (cells_.size() > width_ && cells_.back().empty()) cells_.pop_back();
  }

  void read_header() {
    for (std::size_t column = 0; column < kColumns.size(); ++column) {
      const auto is_it = [&](std::string_view cell) { return is_word(cell, kColumns[column]); };
      if (std::count_if(cells_.begin(), cells_.end(), is_it) != 1) {
        throw InputError({place()}, fmt::format("the header needs one column {}", kColumns[column]),
                         kWriteHeader);
      }
      places_[column] = std::find_if(cells_.begin(), cells_.end(), is_it) - cells_.begin();
    }
    width_ = cells_.size();
  }

  Direction direction() const {
    if (is_word(cell(kOp), "r")) return Direction::kRead;
    if (is_word(cell(kOp), "w")) return Direction::kWrite;
    throw InputError(origin(kOp), "no such operation", "use R or W");
  }

  Region region() {
    const std::int64_t address = number(kAddress, 0);
    const Shape shape{number(kRunBytes, 1), number(kRows, 1), number(kStrideBytes, 0)};
    const auto rows = static_cast<double>(shape.rows);
    if ((rows - 1) * shape.row_pitch + shape.run_bytes + address > capacity_bytes_) {
      throw InputError({place()},
                       fmt::format("the transfer ends beyond the DRAM's {} bytes", capacity_bytes_),
                       "count addresses from 0, or raise hardware.dram.capacity_gb");
    }
    bytes_ += rows * shape.run_bytes;
    if (bytes_ > kMostBytes)
      throw InputError(origin(kRows), "the list has more bytes than can be counted", "shorten it");
    return {static_cast<Address>(address), shape};
  }

  std::int64_t number(Column column, std::int64_t lowest) const {
    std::string_view digits = cell(column);
    const bool is_hex = is_word(digits.substr(0, 2), "0x");
    if (is_hex) digits.remove_prefix(2);
    if (digits.size() > 2 && digits.substr(digits.size() - 2) == ".0") digits.remove_suffix(2);
    const char* end = digits.data() + digits.size();
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(digits.data(), end, value, is_hex ? 16 : 10);
    if (error == std::errc() && stop == end && value >= lowest) return value;
    throw InputError(origin(column), fmt::format("this is not a whole number from {} up", lowest),
                     "write plain digits, such as 4096 or 0x1000");
  }

  std::string_view cell(Column column) const { return cells_[places_[column]]; }
  std::string place() const { return fmt::format("{}:{}", source_, line_); }
  Origin origin(Column column) const {
    return {place(), std::string(kColumns[column]), printable(std::string(cell(column)))};
  }

  std::string source_;
  std::string text_;
  std::string_view rest_;
  std::int64_t capacity_bytes_;
  std::int64_t line_ = 0;
  char separator_ = ',';
  std::size_t width_ = 0;  // of the header
  std::array<std::size_t, kColumns.size()> places_{};
  std::vector<std::string_view> cells_;
  double bytes_ = 0;
};

}  // namespace

void read_transfer_list(const std::filesystem::path& path, std::int64_t capacity_bytes,
                        const std::function<void(Direction, const Region&)>& visit) {
  ListReader(path, capacity_bytes).read(visit);
}

}  // namespace vp_npu
