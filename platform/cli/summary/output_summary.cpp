#include "platform/cli/summary/output_summary.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

std::string in_quotes(const Result& text) {
  return text.dump(-1, ' ', false, Result::error_handler_t::replace);
}

std::string tokens_text(const Result& sequence) {
  const std::vector<std::uint32_t> ids = sequence["token_ids"];
  if (ids.empty() && sequence.contains("windows")) return "none";
  if (ids.empty()) return "none written; the next is " + sequence["next_token"].dump();
  return fmt::format("{}{}", fmt::join(ids, ", "),
                     sequence["ended_by"] == "eos" ? " (end of text)" : "");
}

}  // namespace

std::string top_logits_text(const Result& result) {
  std::vector<TextRow> rows;
  for (const Result& step : result.value("/output/top_logits"_json_pointer, Result::array())) {
    TextRow& row = rows.emplace_back(TextRow{std::to_string(rows.size())});
    std::vector<std::string> candidates;
    for (const Result& candidate : step) {
      const Result& name = candidate.contains("text") ? candidate["text"] : candidate["id"];
      candidates.push_back(
          fmt::format("{} {:.3f}", in_quotes(name), candidate["logit"].get<double>()));
    }
    row.push_back(fmt::format("{}", fmt::join(candidates, "  ")));
  }
  return rows.empty() ? "" : "\nLargest logits, by step\n" + table_text(rows, "rl");
}

std::string generated_text(const Result& result) {
  if (!result.contains("/output/next_token"_json_pointer)) return "";
  const Result& output = result["output"];
  if (!output.contains("sequences")) {
    const Result language = output.value("language", Result());
    return (language.is_null() ? "" : entry_text("Language", language)) +
           entry_text("Tokens", tokens_text(output));
  }
  std::string text;
  for (std::size_t index = 0; index < output["sequences"].size(); ++index) {
    const Result& sequence = output["sequences"][index];
    if (sequence.contains("text"))
      text += entry_text(fmt::format("Text {}", index), in_quotes(sequence["text"]));
    text += entry_text(fmt::format("Tokens {} ", index), tokens_text(sequence));
  }
  return text;
}

std::string output_tensors_text(const Result& result) {
  std::string text;
  const Result tensors = result.value("/output/tensors"_json_pointer, Result::object());
  for (const auto& [name, tensor] : tensors.items()) {
    std::vector<std::string> largest;
    for (const Result& each : tensor["largest"])
      largest.push_back(fmt::format("[{}] {:.3f}", each["id"].dump(), each["value"].get<double>()));
    text += entry_text(
        text.empty() ? "Output" : "",
        fmt::format("{}, {} x {}; the largest of row 0: {}", name, tensor["shape"][0].dump(),
                    tensor["shape"][1].dump(), fmt::join(largest, ", ")));
  }
  return text;
}

}  // namespace vp_npu
