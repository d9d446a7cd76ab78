#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "include/vp_npu/context.hpp"
#include "include/vp_npu/traces.hpp"
#include "models/arch/config/hardware_builder.hpp"
#include "models/arch/output/whole_file.hpp"
#include "models/arch/result_format.hpp"
#include "models/npu/npu.hpp"
#include "traces/embedding/inference_watcher.hpp"
#include "traces/embedding/traced_state.hpp"
#include "traces/report/run_report.hpp"
#include "traces/timeline/trace_recorder.hpp"

namespace vp_npu {
namespace {

void require_elaboration(const Npu& npu, const char* action) {
  if (sc_core::sc_start_of_simulation_invoked())
    throw std::logic_error(std::string(npu.name()) + ": " + action +
                           " before the simulation starts");
}

std::vector<std::uint32_t> of_first_sequence(std::vector<std::uint32_t> words) {
  const auto is_another = [](std::uint32_t word) { return word >> VP_NPU_TOKEN_BITS != 0; };
  words.erase(std::remove_if(words.begin(), words.end(), is_another), words.end());
  return words;
}

}  // namespace

struct Recorder::Parts {
  Parts(Npu& recorded, const RecorderOptions& options)
      : npu(recorded), statistics(npu.probe(), npu.hardware()) {
    require_elaboration(npu, "make its Recorder");
    if (!options.vcd.empty() || !options.perfetto.empty()) {
      traces.emplace(TraceOptions{
          options.vcd, options.perfetto,
          options.window.empty() ? TraceWindow() : parse_trace_window(options.window)});
    }
    attach(watcher);
    attach(statistics);
    attach(report);
    if (traces) attach(*traces);
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    for (Listener* listener : attached) npu.probe().detach(*listener);
  }

  void attach(Listener& listener) {
    npu.probe().attach(listener);
    attached.push_back(&listener);
  }

  Result result() const;

  Npu& npu;
  Statistics statistics;
  InferenceWatcher watcher{statistics};
  RunReport report;
  std::optional<TraceRecorder> traces;
  std::optional<TraceSummary> traced;
  std::optional<TracedState> state;
  std::vector<Listener*> attached;
  std::string planned_result;  // these two from the request, if there is one
  std::vector<std::uint32_t> prompt;
};

Result Recorder::Parts::result() const {
  const bool has_request = !planned_result.empty() && !watcher.has_moved_on();
  Result result =
      has_request ? Result::parse(planned_result)
                  : Result{{"format", kResultFormat}, {"mode", ""}, {"notices", Result::array()}};
  const Hardware& hardware = npu.hardware();
  result["mode"] = mode_of(hardware);
  result["hardware"] = Result::parse(json_text(hardware));
  result["peak_dram_gbps"] = hardware.peak_dram_gbps();

  RunMeasures run = watcher.measures();
  run.prefilled_tokens = has_request ? prompt.size() : 0;
  add_measures(run, hardware, result);
  for (const PhaseStatistics& phase : run.phases) {
    if (!has_request && phase.name != "decode")
      result["phases"][phase.name].update({{"tokens", nullptr}, {"tokens_per_s", nullptr}});
  }
  if (watcher.has_faulted())
    result["notices"].push_back("a fault or a reset ended a launch, so the figures are incomplete");
  if (const auto& fault = npu.last_fault())
    result["notices"].push_back("the last launch faulted: " + fault->detail);
  if (hardware.moves_data) result["output"]["token_ids"] = of_first_sequence(run.tokens);
  if (hardware.moves_data && has_request) result["output"]["prompt_ids"] = prompt;
  if (traced) add_trace_summary(*traced, result);
  return result;
}

Recorder::Recorder(Npu& npu, const RecorderOptions& options)
    : parts_(std::make_unique<Parts>(npu, options)) {}

Recorder::~Recorder() = default;

void Recorder::trace(sc_core::sc_trace_file* file) {
  std::optional<TracedState>& state = parts_->state;
  require_elaboration(parts_->npu, "add it to a trace file");
  if (!state) parts_->attach(state.emplace(parts_->npu.hardware()));
  state->add_to(file, parts_->npu.name());
}

void Recorder::start_inference(const Request& request) {
  if (parts_->watcher.is_running())
    throw std::logic_error(std::string(parts_->npu.name()) + ": its last launch has not ended");
  parts_->watcher.restart();
  parts_->report = {};
  parts_->planned_result = request.planned_result_;
  parts_->prompt = request.prompt();
}

std::string Recorder::result_json() const {
  return result_text(parts_->result());
}

void Recorder::write_result(const std::filesystem::path& file) const {
  replace_file(file, result_json());
}

void Recorder::write_report(const std::filesystem::path& file) const {
  std::ostringstream page;
  parts_->report.write(parts_->result(), {}, page);
  replace_file(file, page.str());
}

double Recorder::figure(const std::string& json_pointer) const {
  const Result figures = parts_->result().flatten();
  const auto found = figures.find(json_pointer);
  if (found == figures.end() || !found->is_number())
    throw std::out_of_range("the result has no number at " + json_pointer);
  return found->get<double>();
}

void Recorder::flush() {
  if (std::optional<TraceRecorder>& traces = parts_->traces) traces->flush();
}

void Recorder::finish() {
  if (std::optional<TraceRecorder>& traces = parts_->traces) parts_->traced = traces->finish();
}

}  // namespace vp_npu
