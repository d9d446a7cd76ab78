#include "traces/timeline/trace_window.hpp"

#include <charconv>
#include <cmath>
#include <fmt/core.h>
#include <set>
#include <sstream>
#include <string_view>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {
namespace {

using NumberReader = std::optional<std::int64_t> (*)(std::string_view);

template <class Number>
std::optional<Number> read_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !(number >= 0)) return std::nullopt;
  return number;
}

std::optional<std::int64_t> read_ms_as_ps(std::string_view text) {
  constexpr double kLongestMs = 9e9;  // what 63 bits of picoseconds hold
  const std::optional<double> ms = read_number<double>(text);
  if (!ms || *ms > kLongestMs) return std::nullopt;
  return std::llround(*ms * 1e9);
}

// "A", "A-B" or "A-".
IndexRange read_range(const Origin& origin, NumberReader read, const std::string& remedy) {
  const std::string_view text = origin.value;
  const std::size_t dash = text.find('-');
  const std::optional<std::int64_t> first = read(text.substr(0, dash));
  std::optional<std::int64_t> last = first;
  if (dash != std::string_view::npos) {
    last = dash + 1 == text.size() ? IndexRange{}.last : read(text.substr(dash + 1));
  }
  if (!first || !last) throw InputError(origin, "this is not a number or a range", remedy);
  if (*first > *last) throw InputError(origin, "the range ends before it starts", remedy);
  return {*first, *last};
}

IndexRange read_indices(const Origin& origin) {
  return read_range(origin, read_number<std::int64_t>, "count from 0, and write 5, 2-7 or 5-");
}

IndexRange read_time(const Origin& origin) {
  const std::string remedy = "give a range in milliseconds, such as 1.5-2 or 40-";
  const IndexRange range = read_range(origin, read_ms_as_ps, remedy);
  if (range.first == range.last) throw InputError(origin, "this is only an instant", remedy);
  return range;
}

bool names_launch(const std::string& name) {
  for (const std::string phase : {"prefill", "decode", "encoder", "verify"}) {
    if (name == phase || name == "draft_" + phase) return true;
  }
  return name == "gemm";
}

void read_part(const Origin& origin, TraceWindow& window) {
  if (origin.key == "phase") {
    if (!names_launch(origin.value)) {
      throw InputError(
          origin, "there is no such phase",
          "use prefill, decode, encoder or gemm; with a draft, verify or draft_decode");
    }
    window.phase = origin.value;
  } else if (origin.key == "token") {
    window.tokens = read_indices(origin);
  } else if (origin.key == "layer") {
    window.layers = read_indices(origin);
  } else if (origin.key == "time") {
    window.time_ps = read_time(origin);
  } else {
    throw InputError(origin, "unknown key",
                     "use phase, token, layer and time, as in phase=decode,token=5,layer=2");
  }
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

}  // namespace

TraceWindow parse_trace_window(const std::string& text) {
  TraceWindow window;
  std::set<std::string> seen;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');) {
    if (trimmed(part).empty()) continue;
    const std::size_t equals = part.find('=');
    const Origin origin{"--trace-window", trimmed(part.substr(0, equals)),
                        equals == std::string::npos ? "" : trimmed(part.substr(equals + 1))};
    if (!seen.insert(origin.key).second) {
      throw InputError(origin, "the key is given twice", "give it once, with a range if need be");
    }
    read_part(origin, window);
  }
  return window;
}

std::string name_indices(const std::string& noun, IndexRange range) {
  if (range.first == range.last) return fmt::format("{} {}", noun, range.first);
  if (range.last == IndexRange{}.last) return fmt::format("{}s from {}", noun, range.first);
  return fmt::format("{}s {}-{}", noun, range.first, range.last);
}

}  // namespace vp_npu
