#include "traces/report/run_report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "traces/report/page.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::int64_t kMostStretches = 8000;
constexpr std::size_t kMostPowerSpans = 1000;
constexpr Picoseconds kNanosecond = 1000;

}  // namespace

void RunReport::launch_started(const Launch& launch, Picoseconds time) {
  const auto known = std::find_if(timelines_.begin(), timelines_.end(), [&](const Timeline& each) {
    return each.launch.entry == launch.entry;
  });
  // A sampled run starts with launches that have no layer.
  records_ = known == timelines_.end() || known->layer < 0;
  if (!records_) return;
  if (known != timelines_.end()) timelines_.erase(known);
  timelines_.push_back({launch, time});
  timelines_.back().engines.resize(static_cast<std::size_t>(launch.cores) * launch.queues);
}

void RunReport::command_finished(const Execution& execution, const SequencerState& /*state*/) {
  if (!records_) return;
  Timeline& timeline = timelines_.back();
  const Command& command = *execution.command;
  const QueueId queue = command.instruction->queue;
  if (timeline.layer < 0) timeline.layer = command.scope.layer;
  // The next layer's weights load early, so only its first product ends this one.
  if (queue == kMacQueue && command.scope.layer != timeline.layer) records_ = false;
  if (!records_ || execution.end == execution.start) return;
  timeline.add(timeline.engines[execution.core * timeline.launch.queues + queue],
               {execution.start, execution.end, execution.end - execution.start,
                command.instruction->operator_id, 1});
  if (timeline.stretches > kMostStretches) timeline.coarsen();
}

void RunReport::Timeline::add(std::vector<Stretch>& engine, const Stretch& stretch) {
  if (engine.empty() || stretch.start - engine.back().start >= grain) {
    engine.push_back(stretch);
    ++stretches;
    return;
  }
  Stretch& last = engine.back();
  if (stretch.occupied > last.occupied) last.operator_id = stretch.operator_id;
  last.end = stretch.end;
  last.occupied += stretch.occupied;
  last.commands += stretch.commands;
}

void RunReport::Timeline::coarsen() {
  while (stretches > kMostStretches * 3 / 4) {
    grain = std::max(kNanosecond, 2 * grain);
    stretches = 0;
    for (std::vector<Stretch>& engine : engines) {
      for (const Stretch& stretch : std::exchange(engine, {})) add(engine, stretch);
    }
  }
}

Json RunReport::Timeline::describe() const {
  Json rows = Json::object();
  for (std::size_t index = 0; index < engines.size(); ++index) {
    const auto core = static_cast<int>(index) / launch.queues;
    Json& row = rows[engine_name(core, static_cast<int>(index) % launch.queues, launch.cores)];
    row = Json::array();
    for (const Stretch& stretch : engines[index]) {
      row.push_back({(stretch.start - start) / kNanosecond, (stretch.end - start) / kNanosecond,
                     stretch.occupied / kNanosecond, stretch.operator_id, stretch.commands});
    }
  }
  return {{"phase", launch.entry}, {"operators", launch.operators}, {"engines", rows}};
}

void RunReport::power_span_measured(const PowerSpan& span) {
  add_power(span);
  if (power_.size() <= kMostPowerSpans) return;
  power_grain_ = 2 * (span.end - power_.front().start) / static_cast<Picoseconds>(kMostPowerSpans);
  for (const PowerSpan& each : std::exchange(power_, {})) add_power(each);
}

void RunReport::add_power(const PowerSpan& span) {
  if (power_.empty() || power_.back().end - power_.back().start > power_grain_)
    return power_.push_back(span);
  power_.back().end = span.end;
  power_.back().npu_pj += span.npu_pj;
  power_.back().dram_pj += span.dram_pj;
}

void RunReport::write(const Json& result, const Json& memory_map, std::ostream& out) const {
  Json data{{"result", result}, {"timelines", Json::array()}, {"power", Json::array()}};
  data["result"].erase("host");  // so that equal runs give equal pages
  if (memory_map.contains("sram") && memory_map.contains("dram"))
    data["memory"] = {{"sram", memory_map["sram"]}, {"dram", memory_map["dram"]}};
  for (const Timeline& timeline : timelines_) data["timelines"].push_back(timeline.describe());
  for (const PowerSpan& span : power_) {
    if (span.end == span.start || result.contains("extrapolation")) continue;
    const auto in_mw = [&](double energy_pj) {
      return std::llround(energy_pj * kNanosecond / static_cast<double>(span.end - span.start));
    };
    data["power"].push_back(
        {to_ms(span.end - power_.front().start), in_mw(span.dram_pj), in_mw(span.npu_pj)});
  }
  write_page(Page::kRun, data, out);
}

}  // namespace vp_npu
