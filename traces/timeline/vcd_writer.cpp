#include "traces/timeline/vcd_writer.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>

#include "traces/names.hpp"

namespace vp_npu {
namespace {

constexpr int kIntegerBits = 31;  // viewers read a 32nd as the sign
constexpr std::int64_t kLargestInteger = (1LL << kIntegerBits) - 1;

// Letters only: some readers stumble over a code such as # or $.
std::string code_of(std::size_t index) {
  constexpr std::size_t kLetters = 26;
  const char letter = static_cast<char>('A' + index % kLetters);
  return (index < kLetters ? "" : code_of(index / kLetters - 1)) + letter;
}

const char* type_of(VcdWriter::Kind kind) {
  switch (kind) {
    case VcdWriter::Kind::kBit:
      return "wire 1";
    case VcdWriter::Kind::kInteger:
      return "integer 32";
    case VcdWriter::Kind::kAddress:
      return "wire 32";
    default:
      return "string 1";
  }
}

std::string in_binary(std::int64_t value, int least_digits) {
  std::array<char, kIntegerBits + 2> text;
  auto* first = &text.back();
  *first = ' ';
  std::int64_t rest = std::clamp<std::int64_t>(value, 0, kLargestInteger);
  for (int digits = 0; rest != 0 || digits < least_digits; ++digits, rest /= 2)
    *--first = rest % 2 != 0 ? '1' : '0';
  *--first = 'b';
  return {first, text.data() + text.size()};
}

std::string spell(VcdWriter::Kind kind, std::optional<std::int64_t> value) {
  if (kind == VcdWriter::Kind::kText) return "s ";
  if (kind == VcdWriter::Kind::kBit) return !value ? "z" : *value != 0 ? "1" : "0";
  return value ? in_binary(*value, 1) : "bz ";
}

std::string full_width(std::int64_t value) {
  return in_binary(value, kIntegerBits);
}

}  // namespace

VcdWriter::Signal VcdWriter::declare(const std::string& scope, const std::string& name, Kind kind) {
  variables_.push_back({scope, name, kind, code_of(variables_.size()), spell(kind, std::nullopt)});
  return variables_.size() - 1;
}

void VcdWriter::end_declarations() {
  file_.append("$version vp_npu $end\n$timescale 1ps $end\n$scope module npu $end\n");
  std::string outer;
  const auto enter_outer = [&](const std::string& next) {
    if (next == outer) return;
    if (!outer.empty()) file_.append("$upscope $end\n");
    if (!next.empty()) file_.append(fmt::format("$scope module {} $end\n", next));
    outer = next;
  };
  for (std::size_t index = 0; index < variables_.size();) {
    const std::string& scope = variables_[index].scope;
    const std::size_t dot = scope.find('.');
    enter_outer(dot == std::string::npos ? "" : scope.substr(0, dot));
    file_.append(fmt::format("$scope module {} $end\n", scope.substr(dot + 1)));
    for (; index < variables_.size() && variables_[index].scope == scope; ++index) {
      const Variable& variable = variables_[index];
      file_.append(fmt::format("$var {} {} {} $end\n", type_of(variable.kind), variable.code,
                               variable.name));
    }
    file_.append("$upscope $end\n");
  }
  enter_outer("");
  file_.append("$upscope $end\n$enddefinitions $end\n");
}

void VcdWriter::set(Signal signal, Picoseconds time, std::optional<std::int64_t> value) {
  if (!file_.is_open()) return;
  advance(time);
  Variable& variable = variables_[signal];
  if (value && value == variable.number) return;
  variable.number = value;
  variable.value = spell(variable.kind, value);
}

void VcdWriter::set_text(Signal signal, Picoseconds time, std::string_view text) {
  if (!file_.is_open()) return;
  advance(time);
  variables_[signal].value = "s" + escape_word(text) + " ";
}

std::int64_t VcdWriter::leave_open(Signal signal, Picoseconds time) {
  advance(time);
  write_time();
  Variable& variable = variables_[signal];
  variable.value.clear();  // unlike any value, so that the next one is written
  variable.written.clear();
  variable.number.reset();
  const std::int64_t place = file_.size();
  file_.append(full_width(0), variable.code, "\n");
  return place;
}

void VcdWriter::fill_in(std::int64_t place, std::int64_t value) {
  if (value != 0) file_.overwrite(place, full_width(value));
}

void VcdWriter::finish(Picoseconds time) {
  advance(time);
  write_changes();
  write_time();
}

void VcdWriter::advance(Picoseconds time) {
  if (time <= now_) return;
  write_changes();
  now_ = time;
}

void VcdWriter::write_changes() {
  for (Variable& variable : variables_) {
    if (variable.value == variable.written) continue;
    write_time();
    file_.append(variable.value, variable.code, "\n");
    variable.written = variable.value;
  }
}

void VcdWriter::write_time() {
  if (written_time_ != now_) file_.append(fmt::format("#{}\n", now_));
  written_time_ = now_;
}

}  // namespace vp_npu
