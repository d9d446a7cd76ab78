#include "platform/cli/scenario/step_report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

Result describe(const InferenceResult& result) {
  return {{"cached_tokens", result.cached_tokens},
          {"prefilled_tokens", result.prefilled_tokens},
          {"ttft_ms", result.ttft_ms},
          {"token_ids", result.token_ids},
          {"token_times_ms", result.token_times_ms},
          {"met_stop_token", result.met_stop_token},
          {"text", result.text}};
}

void run_batch(const ScenarioStep& step, Device& device, Result& report) {
  device.clear_batch();
  for (const InferenceRequest& request : step.requests) device.add_batch_request(request);
  device.process_batch();
  for (const InferenceResult& result : device.get_batch_results())
    report["requests"].push_back(describe(result));
}

std::string request_text(const Result& request) {
  const std::vector<std::uint32_t> ids = request["token_ids"];
  const std::string cached =
      request["cached_tokens"] == 0 ? "" : " after " + request["cached_tokens"].dump() + " cached";
  return fmt::format(
      "{} prefilled{}, first token at {}, {} new: {}", request["prefilled_tokens"].dump(), cached,
      time_text(request["ttft_ms"]), ids.size(),
      request["text"].get<std::string>().empty() ? fmt::format("{}", fmt::join(ids, " "))
                                                 : request["text"].dump());
}

std::string outcome_text(const Result& report) {
  const std::string action = report["action"];
  const Result& state = report["state"];
  if (report.contains("error")) return "FAILED: " + report["error"].get<std::string>();
  if (report.contains("model_path")) return report["model_path"];
  if (report.contains("adapter_path")) return report["adapter_path"];
  if (action == "select_adapter") {
    const std::string adapter = state["adapter"];
    return adapter.empty() ? "none" : adapter;
  }
  if (action == "enable_kv_cache") {
    return fmt::format("{} in {} at {:#x}", size_text(state["kv_cache_bytes"]),
                       state["kv_in_sram"] == true ? "SRAM" : "DRAM",
                       state["kv_cache_addr"].get<std::uint64_t>());
  }
  if (action == "set_gpu_layers") return state["gpu_layers"].dump();
  if (!report.contains("requests")) return "";
  std::size_t tokens = 0;
  for (const Result& request : report["requests"]) tokens += request["token_ids"].size();
  std::string text = fmt::format("{} tokens", tokens);
  if (const double decode_ms = report["phase_ms"].value("decode", 0.0); decode_ms > 0)
    text += fmt::format(", decoded at {} a second", rate_text(tokens * 1e3 / decode_ms));
  double gpu_ms = 0;
  for (const Result& phase : report.value("gpu", Result::object()))
    gpu_ms += phase["time_ms"].get<double>();
  return gpu_ms == 0 ? text : text + fmt::format("; the GPU took {}", time_text(gpu_ms));
}

}  // namespace

void perform(const ScenarioStep& step, Device& device, Result& report) {
  switch (step.action) {
    case StepAction::kLoadModel:
    case StepAction::kSwitchModel:
      device.switch_model(step.model);
      report["model_path"] = step.model.model_path;
      break;
    case StepAction::kUnloadModel:
      return device.unload_model();
    case StepAction::kInfer:
      return report["requests"].push_back(describe(device.infer(step.requests.front())));
    case StepAction::kProcessBatch:
      return run_batch(step, device, report);
    case StepAction::kEnableKvCache:
      return device.enable_kv_cache(step.prefers_sram);
    case StepAction::kDisableKvCache:
      return device.disable_kv_cache();
    case StepAction::kSetGpuLayers:
      return device.set_gpu_layers(step.number);
    case StepAction::kEnableTokenInterrupts:
      return device.enable_token_interrupts(step.number);
    case StepAction::kDisableTokenInterrupts:
      return device.disable_token_interrupts();
    case StepAction::kSetWatchdog:
      return device.set_watchdog(step.number);
    case StepAction::kLoadAdapter:
      device.load_adapter(step.adapter, step.adapter_path);
      report["adapter_path"] = step.adapter_path;
      break;
    case StepAction::kUnloadAdapter:
      return device.unload_adapter(step.adapter);
    case StepAction::kSelectAdapter:
      return device.select_adapter(step.adapter);
  }
}

Result state_of(const Device& device) {
  return {{"model_loaded", device.is_model_loaded()},
          {"kv_cache_bytes", device.get_kv_cache_size()},
          {"kv_cache_addr", device.get_kv_cache_addr()},
          {"kv_in_sram", device.is_kv_cache_in_sram()},
          {"gpu_layers", device.get_gpu_layers()},
          {"token_interrupts", device.are_interrupts_enabled()},
          {"adapters", device.adapters()},
          {"adapter", device.selected_adapter()},
          {"free_memory_bytes", device.free_memory_bytes()}};
}

std::string step_text(std::size_t number, const Result& report) {
  const std::string indent(5, ' ');
  std::string text =
      fmt::format("{:>3}  {:<26}{:>9}  {}", number, report["action"].get<std::string>(),
                  time_text(report["time_ms"]), outcome_text(report));
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
  for (const Result& request : report.value("requests", Result::array()))
    text += paragraph_text(indent + "- ", request_text(request));
  for (const Result& notice : report.value("notices", Result::array()))
    text += paragraph_text(indent + "notice: ", notice);
  return text;
}

}  // namespace vp_npu
