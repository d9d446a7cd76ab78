// Value change dumps (IEEE 1364), with GTKWave's extension for text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/arch/units.hpp"
#include "traces/timeline/trace_file.hpp"

namespace vp_npu {

// Times must not go back. Only a signal's last value at each time is written, and only if it is
// new.
class VcdWriter {
 public:
  using Signal = std::size_t;

  // Viewers show an integer in decimal, and an address in hexadecimal.
  enum class Kind : std::uint8_t { kBit, kInteger, kAddress, kText };

  explicit VcdWriter(TraceFile& file) : file_(file) {}

  // Signals start without a value. Those of a scope are declared together, and "core1.mac" is a
  // scope within "core1".
  Signal declare(const std::string& scope, const std::string& name, Kind kind);
  void end_declarations();

  // No value shows as z.
  void set(Signal signal, Picoseconds time, std::optional<std::int64_t> value);
  void set_text(Signal signal, Picoseconds time, std::string_view text);

  // For an integer that holds from `time` but is known only later. Gives the place for `fill_in`.
  std::int64_t leave_open(Signal signal, Picoseconds time);
  void fill_in(std::int64_t place, std::int64_t value);

  void finish(Picoseconds time);

 private:
  struct Variable {
    std::string scope, name;
    Kind kind;
    std::string code;                    // the identifier in value changes
    std::string value;                   // as a value change spells it
    std::string written;                 // the value that the file has
    std::optional<std::int64_t> number;  // that `value` spells, if any
  };

  void advance(Picoseconds time);
  void write_changes();
  void write_time();

  TraceFile& file_;
  std::vector<Variable> variables_;
  Picoseconds now_ = 0;
  Picoseconds written_time_ = -1;
};

}  // namespace vp_npu
