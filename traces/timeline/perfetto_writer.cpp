#include "traces/timeline/perfetto_writer.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

namespace vp_npu {
namespace {

// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::int64_t whole_ns(Picoseconds time) {
  return time / 1000;
}

std::string microseconds(std::int64_t time_ns) {
  std::string text = fmt::format_int(time_ns / 1000).str();
  text += '.';
  for (const int unit : {100, 10, 1}) text += static_cast<char>('0' + time_ns / unit % 10);
  return text;
}

}  // namespace

PerfettoWriter::PerfettoWriter(TraceFile& file) : file_(file) {
  file_.append(R"({"displayTimeUnit":"ns","traceEvents":[)");
  file_.set_ending("\n]}\n");
}

PerfettoWriter::Group PerfettoWriter::add_group(std::string_view name) {
  write(fmt::format(R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
                    ++last_id_, json_string(name)));
  return last_id_;
}

PerfettoWriter::Track PerfettoWriter::add_track(Group group, std::string_view name) {
  write(fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
                    group, ++last_id_, json_string(name)));
  return {group, last_id_};
}

PerfettoWriter::Counter PerfettoWriter::add_counter(Group group, std::string_view subject,
                                                    std::string_view quantity) {
  counters_.push_back({fmt::format(R"({{"ph":"C","pid":{},"name":{},"args":{{{}:)", group,
                                   json_string(subject), json_string(quantity))});
  return counters_.size() - 1;
}

void PerfettoWriter::slice(Track track, std::string_view name, Picoseconds start, Picoseconds end,
                           std::string_view arguments) {
  if (!file_.is_open()) return;
  // The duration follows from the rounded ends, so that neighbours never overlap.
  write(fmt::format(R"({{"ph":"X","pid":{},"tid":{},"name":{},"ts":{},"dur":{},"args":{{{}}}}})",
                    track.group, track.id, json_string(name), microseconds(whole_ns(start)),
                    microseconds(whole_ns(end) - whole_ns(start)), arguments));
}

void PerfettoWriter::set(Counter counter, Picoseconds time, std::int64_t value) {
  CounterState& state = counters_[counter];
  if (whole_ns(time) > state.time_ns) {
    write_change(state);
    state.time_ns = whole_ns(time);
  }
  state.value = value;
}

void PerfettoWriter::finish() {
  for (CounterState& counter : counters_) write_change(counter);
}

void PerfettoWriter::write(std::string_view event) {
  file_.append(std::exchange(separator_, ",\n"), event);
}

void PerfettoWriter::write_change(CounterState& counter) {
  if (!counter.value || counter.value == counter.written || !file_.is_open()) return;
  // Most events are these, and a format string would double their cost.
  file_.append(std::exchange(separator_, ",\n"), counter.opening,
               fmt::format_int(*counter.value).c_str(), R"(},"ts":)", microseconds(counter.time_ns),
               "}");
  counter.written = counter.value;
}

}  // namespace vp_npu
