#include <fmt/format.h>

#include "compiler/workload/named_plugins.hpp"
#include "models/arch/config/shipped.hpp"
#include "models/npu/builtin_models.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

std::string files_text(const std::vector<ShippedFile>& files) {
  std::vector<TextRow> rows;
  rows.reserve(files.size());
  for (const ShippedFile& file : files) rows.push_back({file.name, file.description});
  return table_text(rows, "ll");
}

std::string parameters_text(const std::string& prefix, const std::vector<Parameter>& parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    const std::string value = std::visit([](const auto& given) { return fmt::format("{}", given); },
                                         parameter.default_value);
    const std::string choices =
        parameter.choices.empty() ? "" : fmt::format(" ({})", fmt::join(parameter.choices, ", "));
    text += paragraph_text(
        fmt::format("    {:<43} ", fmt::format("{}{} = {}", prefix, parameter.name, value)),
        parameter.help + choices);
  }
  return text;
}

std::string summary_of(const ModelInfo& model) {
  return model.summary + (model.plugin.empty() ? "" : "; from " + model.plugin) +
         (model.has_cost_formulas ? "" : "; no cost formulas");
}

}  // namespace

void list_choices(const Options& options) {
  const ShippedFiles shipped = list_shipped(options.request.shipped);
  std::string text = "Workloads (--workload NAME)\n" + files_text(shipped.workloads) +
                     "\nHardware presets (--hardware NAME)\n" + files_text(shipped.presets) +
                     "\nHardware keys, with their defaults (--set hardware.KEY=VALUE)\n" +
                     parameters_text("", platform_parameters());
  const Catalogue catalogue = with_named_plugins(options.request, builtin_models().catalogue());
  for (const Role role : kRoles) {
    const std::string prefix = std::string(name_of(role)) + ".";
    text += fmt::format("\n{}\n", name_of(role)) + parameters_text(prefix, role_parameters(role));
    for (const ModelInfo& model : catalogue) {
      if (model.role != role) continue;
      text +=
          paragraph_text(fmt::format("  {}model = {}: ", prefix, model.name), summary_of(model)) +
          parameters_text(prefix, model.parameters);
    }
  }
  print_output(inert(text));
}

}  // namespace vp_npu
