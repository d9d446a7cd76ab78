#include "platform/cli/dram/cell_number.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

namespace vp_npu {
namespace {

constexpr CellNumber kNoNumber{0, "this is not a whole number"};
constexpr CellNumber kEitherMark{0, "its mark may be for thousands or for decimals"};
constexpr CellNumber kRounded{0, "a spreadsheet may have rounded its last digits away"};

std::optional<std::int64_t> plain_number(std::string_view digits, int base = 10) {
  const char* end = digits.data() + digits.size();
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc() || stop != end || digits.front() == '-') return std::nullopt;
  return value;
}

CellNumber or_no_number(std::optional<std::int64_t> value) {
  return value ? CellNumber{*value} : kNoNumber;
}

bool is_zeros(std::string_view digits) {
  return digits.find_first_not_of('0') == std::string_view::npos;
}

// Such as 4.096E+03, which must show every digit down to the units.
CellNumber with_exponent(std::string_view mantissa, std::string_view exponent) {
  if (exponent.substr(0, 1) == "+") exponent.remove_prefix(1);
  const std::optional<std::int64_t> places = plain_number(exponent);
  const std::size_t mark = std::min(mantissa.find_first_of(".,"), mantissa.size());
  const std::string_view fraction = mantissa.substr(std::min(mark + 1, mantissa.size()));
  if (!places || !plain_number(mantissa.substr(0, mark))) return kNoNumber;
  if (static_cast<std::size_t>(*places) > fraction.size()) return kRounded;
  if (!is_zeros(fraction.substr(*places))) return kNoNumber;
  return or_no_number(
      plain_number(std::string(mantissa.substr(0, mark)).append(fraction.substr(0, *places))));
}

// Digits in threes with one kind of mark between them, then perhaps another mark and zeros.
CellNumber with_marks(std::string_view cell, char separator) {
  const auto is_decimals = [](std::string_view tail) {
    return tail.find_first_of(".,") == 0 && is_zeros(tail.substr(1));
  };
  std::string digits(cell.substr(0, cell.find_first_not_of("0123456789")));
  if (digits.empty()) return kNoNumber;
  std::string_view rest = cell.substr(digits.size());
  const bool may_group = digits.size() <= 3 && digits.front() != '0';
  const bool is_one_group = may_group && rest.size() == 4 && plain_number(rest.substr(1));
  if (is_one_group && (rest.front() == '.' || (rest.front() == ',' && separator != ',')))
    return kEitherMark;
  // The last two are the no-break spaces.
  for (const std::string_view mark : {",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF"}) {
    const auto group = [&] { return rest.substr(std::min(mark.size(), rest.size()), 3); };
    const auto has_group = [&] {
      return rest.substr(0, mark.size()) == mark && group().size() == 3 && plain_number(group());
    };
    if (!may_group || !has_group() || (is_decimals(rest) && !is_one_group)) continue;
    for (; has_group(); rest.remove_prefix(mark.size() + 3)) digits += group();
    break;
  }
  return rest.empty() || is_decimals(rest) ? or_no_number(plain_number(digits)) : kNoNumber;
}

}  // namespace

CellNumber cell_number(std::string_view cell, char separator) {
  if (const std::optional<std::int64_t> value = plain_number(cell)) return {*value};
  if (cell.substr(0, 2) == "0x" || cell.substr(0, 2) == "0X")
    return or_no_number(plain_number(cell.substr(2), 16));
  const std::size_t exponent = cell.find_first_of("eE");
  if (exponent == std::string_view::npos) return with_marks(cell, separator);
  return with_exponent(cell.substr(0, exponent), cell.substr(exponent + 1));
}

}  // namespace vp_npu
