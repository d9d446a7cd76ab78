#include "platform/cli/diff/result_difference.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

enum class Better : std::uint8_t { kLower, kHigher, kNeither };

using Format = std::string (*)(double);

struct Figure {
  const char* name;
  const char* pointer;
  Format format;
  Better better;
};

constexpr std::array<Figure, 9> kRunFigures{
    {{"mode", "/mode", nullptr, Better::kNeither},
     {"time to first token", "/ttft_ms", time_text, Better::kLower},
     {"whole inference", "/total_ms", time_text, Better::kLower},
     {"times real time", "/realtime_factor", rate_text, Better::kHigher},
     {"energy", "/power/energy_mj", energy_text, Better::kLower},
     {"peak power", "/power/peak_power_mw", milliwatts_text, Better::kLower},
     {"DRAM footprint", "/footprint/total_bytes", size_text, Better::kLower},
     {"perplexity", "/output/perplexity", rate_text, Better::kLower},
     {"text", "/output/text", nullptr, Better::kNeither}}};

constexpr std::array<Figure, 8> kPhaseFigures{
    {{"time", "/time_ms", time_text, Better::kLower},
     {"tokens a second", "/tokens_per_s", rate_text, Better::kHigher},
     {"limited by", "/bound", nullptr, Better::kNeither},
     {"MAC use", "/mac_utilization", percent_text, Better::kNeither},
     {"DRAM use", "/dram_utilization", percent_text, Better::kNeither},
     {"DRAM reads", "/dram_read_bytes", size_text, Better::kLower},
     {"DRAM writes", "/dram_write_bytes", size_text, Better::kLower},
     {"energy", "/energy_mj", energy_text, Better::kLower}}};

Result at(const Result& json, const std::string& pointer) {
  const Result::json_pointer place(pointer);
  return json.contains(place) ? json[place] : Result();
}

std::string text_of(const Result& value, Format format) {
  if (value.is_null()) return "-";
  if (value.is_number() && format != nullptr) return format(value);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void add_row(Result& rows, const std::string& name, const Result& a, const Result& b,
             Format format = nullptr, Better better = Better::kNeither) {
  if (a.is_null() && b.is_null()) return;
  const bool has_change = format != nullptr && a.is_number() && b.is_number() && a != 0;
  const bool is_judged = has_change && better != Better::kNeither && a != b;
  rows.push_back(
      {{"name", name},
       {"a", a},
       {"b", b},
       {"a_text", text_of(a, format)},
       {"b_text", text_of(b, format)},
       {"change", has_change ? Result(b.get<double>() / a.get<double>() - 1) : Result()},
       {"is_better", is_judged ? Result((b > a) == (better == Better::kHigher)) : Result()}});
}

template <class Figures>
Result rows_of(const Figures& figures, const Result& a, const Result& b) {
  Result rows = Result::array();
  for (const auto& [name, pointer, format, better] : figures)
    add_row(rows, name, at(a, pointer), at(b, pointer), format, better);
  return rows;
}

// Calls `visit` for each key that either object has.
template <class Visit>
void each_key(const Result& a, const Result& b, Visit visit) {
  Result keys = a.is_object() ? a : Result::object();
  if (b.is_object()) keys.update(b);
  const auto member = [](const Result& json, const std::string& key) {
    return json.contains(key) ? json[key] : Result();
  };
  for (const auto& item : keys.items())
    visit(item.key(), member(a, item.key()), member(b, item.key()));
}

void add_changed_keys(Result& rows, const std::string& prefix, const Result& a, const Result& b) {
  each_key(a, b, [&](const std::string& key, const Result& one, const Result& other) {
    if (one == other || key == "description") return;
    if (one.is_object() || other.is_object())
      return add_changed_keys(rows, prefix + key + ".", one, other);
    add_row(rows, prefix + key, one, other);
  });
}

Result operator_times(const Result& phase, double least_share) {
  Result times = Result::object();
  for (const Result& op : at(phase, "/operators")) {
    if (at(op, "/time_ms") >= least_share * phase.value("time_ms", 0.0))
      times[text_of(at(op, "/name"), nullptr)] = at(op, "/time_ms");
  }
  return times;
}

Result phase_rows(const Result& a, const Result& b) {
  constexpr double kLeastShare = 0.01;
  Result rows = rows_of(kPhaseFigures, a, b);
  const Result all_of_a = operator_times(a, 0);
  const Result all_of_b = operator_times(b, 0);
  each_key(operator_times(a, kLeastShare), operator_times(b, kLeastShare),
           [&](const std::string& name, const Result& /*one*/, const Result& /*other*/) {
             add_row(rows, "time in " + name, all_of_a.value(name, Result()),
                     all_of_b.value(name, Result()), time_text, Better::kLower);
           });
  return rows;
}

Result verdict_of(const Result& constraint) {
  const Result met = at(constraint, "/met");
  return met.is_null() ? met : Result(met == true ? "met" : "missed");
}

}  // namespace

Result differences(const Result& a, const Result& b) {
  Result groups = Result::array();
  const auto add_group = [&](const std::string& title, const Result& rows) {
    if (!rows.empty()) groups.push_back({{"title", title}, {"rows", rows}});
  };
  Result inputs;
  add_changed_keys(inputs, "hardware.", at(a, "/hardware"), at(b, "/hardware"));
  add_changed_keys(inputs, "", at(a, "/workload"), at(b, "/workload"));
  add_group("Inputs that differ", inputs);

  Result overall = rows_of(kRunFigures, a, b);
  each_key(at(a, "/constraints"), at(b, "/constraints"),
           [&](const std::string& name, const Result& one, const Result& other) {
             add_row(overall, name, verdict_of(one), verdict_of(other));
           });
  add_group("The run", overall);
  each_key(a["phases"], b["phases"],
           [&](const std::string& name, const Result& one, const Result& other) {
             add_group(name, phase_rows(one, other));
           });
  return groups;
}

}  // namespace vp_npu
