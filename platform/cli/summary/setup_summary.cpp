#include "platform/cli/summary/setup_summary.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "platform/cli/summary/gemm_summary.hpp"
#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

// `pattern` with each {key} replaced by that value of `object`; a slash leads into a section.
std::string fill(std::string pattern, const Result& object) {
  for (std::size_t open = 0; (open = pattern.find('{', open)) != std::string::npos;) {
    const std::size_t length = pattern.find('}', open) - open;
    const Result& value =
        object.at(Result::json_pointer("/" + pattern.substr(open + 1, length - 1)));
    const std::string text =
        value.is_string() ? value.get<std::string>() : fmt::format("{}", value.get<double>());
    pattern.replace(open, length + 1, text);
    open += text.size();
  }
  return pattern;
}

std::string timing_mode(const Result& result) {
  if (!result.contains("extrapolation")) return "timing only, no weights";
  const Result& sampled = result["extrapolation"];
  return fmt::format(
      "timing only, no weights; extrapolated from {} launches with {} of the commands",
      sampled["launches"].dump(), percent_text(sampled["simulated_share"]));
}

// Of the `model` or the `draft` section.
std::string shape_text(const Result& section) {
  return fill(std::string("{architecture}, ") +
                  (section["encoder_layers"].is_null() ? "" : "{encoder_layers} encoder and ") +
                  "{num_layers} layers, hidden {hidden_dim}, {num_heads} heads ({num_kv_heads} "
                  "KV), " +
                  (section["num_experts"].is_null()
                       ? "FFN {ffn_dim}"
                       : "{experts_per_token} of {num_experts} experts with FFN {ffn_dim}") +
                  ", vocabulary {vocab_size}",
              section) +
         (section["approximation"] == true ? "; an APPROXIMATION of an unknown type" : "");
}

std::string graph_shape_text(const Result& result) {
  return fill(is_gemm(result) ? "a graph of {operators} isolated operators"
                              : "a graph of {operators} operators and {layers} layers",
              result["graph"]) +
         (result["workload"]["model"].value("approximation", Result()) == true
              ? "; an APPROXIMATION of an unknown type"
              : "");
}

std::string model(const Result& result) {
  const Result& workload = result["workload"];
  const Result& section = workload["model"];
  const bool packed = workload["memory"]["weight_compression"] == "int4_pack";
  const std::string name =
      fill(section["name"].is_null() ? "{name}: " : "{model/name}: ", workload);
  std::string text = entry_text(
      "Model", name + (result.contains("graph") ? graph_shape_text(result) : shape_text(section)));
  if (is_gemm(result)) return text;  // its tensors and operators have types of their own
  const bool adapts = !section.value("/lora/rank"_json_pointer, Result()).is_null();
  text += entry_text(
      "", fill(fmt::format("weights {}{{weight_precision}}", packed ? "int4 unpacked to " : "") +
                   ", activations {activation_precision}" +
                   (result["phases"].contains("prefill") ? ", KV cache {kv_cache_dtype}" : "") +
                   (adapts ? ", LoRA of rank {lora/rank}" : ""),
               section));
  if (!workload.contains("draft")) return text;
  const Result& draft = workload["draft"];
  return text + entry_text("Draft", fill(draft["name"].is_null() ? "" : "{name}: ", draft) +
                                        shape_text(draft) +
                                        fill("; proposes {decode/speculative/tokens}", workload));
}

}  // namespace

std::string setup_text(const Result& result) {
  const Result& workload = result["workload"];
  const bool functional = result["mode"].get<std::string>().find("functional") == 0;
  const bool is_random = functional && !workload["model"]["weights_seed"].is_null();
  return (workload.contains("gemm")
              ? entry_text("GEMMs", fill("{name}: a list of ", workload) +
                                        std::to_string(workload["gemm"].size()))
              : model(result)) +
         entry_text(
             "Hardware",
             fill("{name}: {mac/rows}x{mac/cols} MACs at {clock_mhz} MHz, {sram/size_kb} KB SRAM, "
                  "{dram/channels} x {dram/device}",
                  result["hardware"]) +
                 fmt::format(" ({:.1f} GB/s peak)", result["peak_dram_gbps"].get<double>())) +
         entry_text("Mode", !functional ? timing_mode(result)
                            : is_random ? "functional, with random weights"
                                        : "functional, with the checkpoint's weights");
}

}  // namespace vp_npu
