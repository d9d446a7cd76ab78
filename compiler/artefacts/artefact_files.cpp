#include "compiler/artefacts/artefact_files.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "compiler/emit/memory_map.hpp"
#include "compiler/emit/static_timeline.hpp"
#include "compiler/memory/dram_plan.hpp"
#include "compiler/workload/special_tokens.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

// Returns the file's checksum.
std::uint32_t write_weights_file(const ReadyContext& ready, const FileWriter& write) {
  const std::int64_t bytes = ready.context.dram[RegionId::kWeights].bytes;
  const std::filesystem::path path = write(kWeightsFile, [&](std::ostream& out) {
    out.seekp(bytes - 1).put(0);
    ready.write_weights([&](std::int64_t offset, const std::uint8_t* piece, std::int64_t length) {
      out.seekp(offset).write(reinterpret_cast<const char*>(piece), length);
    });
  });
  return read_weights_file(path, bytes, [](std::int64_t, const std::uint8_t*, std::int64_t) {});
}

void write_plans(const Compilation& compilation, const std::string& prefix, const CostModel& costs,
                 std::optional<std::int64_t> unrolled_layer, const FileWriter& write) {
  for (const CompiledPhase* phase : compilation.context.all_streams()) {
    write(phase->file_name(), [&](std::ostream& out) {
      out.write(reinterpret_cast<const char*>(phase->stream.data()), phase->stream.size());
    });
  }
  write(prefix + "memory_map.json", [&](std::ostream& out) { write_memory_map(compilation, out); });
  write(prefix + "static_timeline.json",
        [&](std::ostream& out) { write_static_timeline(compilation, costs, unrolled_layer, out); });
}

// Launch parameters, limits that are only judged, and keys that stand for hardware.
bool may_change_after_compiling(const std::string& key) {
  static const std::vector<std::string> kPrefixes{"name",
                                                  "description",
                                                  "model.gpu_layers",
                                                  "model.routing_seed",
                                                  "decode.speculative.acceptance_rate",
                                                  "audio.",
                                                  "prefill.prompt_tokens",
                                                  "prefill.input_size_bytes",
                                                  "decode.max_new_tokens",
                                                  "decode.loop_mode",
                                                  "decode.eos_token",
                                                  "decode.sampling.",
                                                  "memory.sram_",
                                                  "memory.dram_",
                                                  "constraints.latency_target_ms",
                                                  "constraints.ttft_target_ms",
                                                  "constraints.max_power_mw",
                                                  "constraints.thermal_budget_mw"};
  return std::any_of(kPrefixes.begin(), kPrefixes.end(),
                     [&](const std::string& prefix) { return starts_with(key, prefix); });
}

void check_only_launch_changed(const Configuration& compiled, const Configuration& wanted) {
  for (const Json& change :
       Json::diff(Json::parse(compiled.resolved_workload), Json::parse(wanted.resolved_workload))) {
    std::string key = change["path"].get<std::string>().substr(1);
    std::replace(key.begin(), key.end(), '/', '.');
    // A run without decode steps has no use for the draft.
    if (may_change_after_compiling(key) || (key == "draft" && !wanted.workload.speculation))
      continue;
    if (key == "draft") key = "decode.speculative.tokens";
    // A change within a list is the list's.
    while (wanted.workload.origins.count(key) == 0) key.erase(key.rfind('.'));
    throw InputError(wanted.workload.origins.at(key), "the streams were compiled for another value",
                     "run `vp_npu compile` with it");
  }
  const Workload& workload = wanted.workload;
  const std::int64_t most = compiled.workload.sampling.most_candidates(workload.model.vocab_size);
  if (workload.sampling.candidates > most) {
    throw InputError(workload.origins.at("decode.sampling.top_k"),
                     fmt::format("the streams have room for {} candidates", most),
                     "lower it, or run `vp_npu compile` with it");
  }
  if (workload.gpu_layers > 0 && !compiled.workload.gpu_layers) {
    throw InputError(workload.origins.at("model.gpu_layers"),
                     "no streams were compiled for the GPU",
                     "run `vp_npu compile` with this key, at any value");
  }
  if (compiled.workload.max_new_tokens == 0 && wanted.workload.max_new_tokens > 0) {
    throw InputError(wanted.workload.origins.at("decode.max_new_tokens"),
                     "no decode stream was compiled", "run `vp_npu compile` with it");
  }
}

double acceptance_rate_of(const Workload& workload) {
  return workload.speculation ? workload.speculation->acceptance_rate : 0;
}

WeightWriter stored_weights(const std::filesystem::path& file, std::int64_t bytes,
                            std::uint32_t checksum) {
  return [=](const ByteSink& sink) {
    if (read_weights_file(file, bytes, sink) == checksum) return;
    throw InputError({file.string()}, "it is damaged, or belongs to other streams",
                     "write it again with `vp_npu compile`");
  };
}

}  // namespace

void check_replaceable(const std::filesystem::path& file, const std::string& elsewhere) {
  std::error_code unreachable;
  if (!std::filesystem::exists(file, unreachable) || holds_context(file.parent_path())) return;
  throw InputError({file.string()}, "this is not vp_npu's file, and would be replaced",
                   "move it away, or " + elsewhere);
}

void write_artefacts(const ReadyContext& ready, const CostModel& costs,
                     const ArtefactChoice& choice, const FileWriter& write) {
  const Compilation& compilation = *ready.compilation;
  const Configuration& configuration = ready.configuration;
  write_plans(compilation, "", costs, choice.unrolled_layer, write);
  if (compilation.draft) write_plans(*compilation.draft, kDraftPrefix, costs, std::nullopt, write);

  StoredContext stored{configuration.resolved_workload, configuration.resolved_hardware,
                       ready.context};
  if (choice.weights && ready.write_weights)
    stored.weights_checksum = write_weights_file(ready, write);
  stored.has_tokenizer = !choice.tokenizer.empty();
  if (stored.has_tokenizer)
    write(kTokenizerFile, [&](std::ostream& out) { out << choice.tokenizer; });
  write(kContextFile, [&](std::ostream& out) { write_context_file(stored, out); });
}

Configuration stored_configuration(const StoredContext& stored, const std::filesystem::path& folder,
                                   ConfigurationRequest request, const Catalogue& catalogue) {
  request.has_checkpoint = stored.weights_checksum.has_value();
  return reload_configuration(stored.resolved_workload, stored.resolved_hardware,
                              folder / kContextFile, request, catalogue);
}

ReadyContext reuse_context(const StoredContext& stored, const std::filesystem::path& folder,
                           const Configuration& compiled, Configuration wanted) {
  ReadyContext ready{{}, stored.context};
  check_only_launch_changed(compiled, wanted);
  check_context_fits(ready.context, wanted.workload, wanted.hardware);

  std::vector<CompiledPhase>& phases = ready.context.phases;
  if (wanted.workload.max_new_tokens == 0 && phases.back().name == "decode") phases.pop_back();
  if (wanted.workload.speech) {
    wanted.workload.speech->tokens = stored.context.speech_tokens;
    speech_prompt(wanted.workload);  // refuses a language that the model lacks
    for (CompiledPhase& phase : phases) {
      if (phase.estimate_ms)
        *phase.estimate_ms *= 1.0 * phase.tokens(wanted.workload) / phase.tokens(compiled.workload);
    }
  }
  if (wanted.resolved_hardware != compiled.resolved_hardware ||
      wanted.workload.prompt_tokens != compiled.workload.prompt_tokens ||
      wanted.workload.max_new_tokens != compiled.workload.max_new_tokens ||
      acceptance_rate_of(wanted.workload) != acceptance_rate_of(compiled.workload)) {
    for (CompiledPhase& phase : ready.context.phases) phase.estimate_ms.reset();
  }
  if (stored.weights_checksum) {
    ready.write_weights =
        stored_weights(folder / kWeightsFile, ready.context.dram[RegionId::kWeights].bytes,
                       *stored.weights_checksum);
  } else if (std::exchange(wanted.hardware.moves_data, false)) {
    wanted.workload.has_weights = false;
    wanted.notices.push_back(fmt::format(
        "no {} came with these streams, so the run is timing only; `vp_npu compile` writes one",
        kWeightsFile));
  }
  ready.configuration = std::move(wanted);
  return ready;
}

}  // namespace vp_npu
