#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "compiler/artefacts/artefact_files.hpp"
#include "compiler/artefacts/driver_view.hpp"
#include "compiler/artefacts/planned_result.hpp"
#include "compiler/embedding/hardware_settings.hpp"
#include "include/vp_npu/context.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/config/described_hardware.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::uint64_t kBaseAlignment = 4 * kKiB;

void check_base(std::uint64_t base, std::uint64_t size_bytes) {
  const Origin origin{"", "base", fmt::format("{:#x}", base)};
  if (base % kBaseAlignment != 0)
    throw InputError(origin, "a context cannot start there", "use a multiple of 4096");
  if (base > INT64_MAX - size_bytes)
    throw InputError(origin, "the context would end beyond 63 bits of address", "use a lower one");
}

void write_zeros(std::uint64_t base, const DramRegion& region,
                 const CompiledContext::Writer& write) {
  const Bytes zeros(kMiB);
  for (std::int64_t done = 0; done < region.bytes; done += kMiB)
    write(base + region.offset + done, zeros.data(), std::min(kMiB, region.bytes - done));
}

std::vector<std::uint32_t> checked_prompt(const RequestOptions& options, Configuration& wanted) {
  if (options.prompt.empty()) {
    if (wanted.hardware.moves_data)
      wanted.notices.emplace_back("the prompt is assumed to count 1, 2, 3 and so on");
    return counting_prompt(wanted.workload);
  }
  const std::int64_t vocabulary = wanted.workload.model.vocab_size;
  for (const std::uint32_t id : options.prompt) {
    if (id < vocabulary) continue;
    throw InputError({"prompt", std::to_string(id)}, "the vocabulary has no such token",
                     fmt::format("use ids below {}", vocabulary));
  }
  return options.prompt;
}

}  // namespace

struct CompiledContext::Parts {
  Parts(const fs::path& place, const DescribedHardware* given)
      : folder(fs::absolute(place)),
        stored(read_context(place)),
        catalogue(given != nullptr ? given->catalogue : builtin_catalogue()),
        compiled(stored_configuration(stored, folder, {}, catalogue)),
        has_weights(stored.weights_checksum.has_value()) {
    if (given == nullptr) return;
    hardware = hardware_settings(given->hardware);
    if (given->hardware.moves_data && !has_weights) {
      throw InputError({place.string()}, "the hardware moves data, but no weights were compiled",
                       "compile a model with weights, or set moves_data to false");
    }
    has_weights = given->hardware.moves_data;
    ready_for({});  // refuses hardware that is too small
  }

  ReadyContext ready_for(const RequestOptions& options) const {
    ConfigurationRequest request{"", "", options.settings, hardware};
    const auto set = [&](const char* source, const char* key, std::int64_t value) {
      request.input.push_back({key, value, {source, key, json_text(value)}, Layer::kPrompt});
    };
    if (!options.prompt.empty()) set("prompt", "prefill.prompt_tokens", options.prompt.size());
    if (options.steps) set("steps", "decode.max_new_tokens", *options.steps);
    ReadyContext ready = reuse_context(stored, folder, compiled,
                                       stored_configuration(stored, folder, request, catalogue));
    ready.configuration.hardware.moves_data = has_weights;
    if (!has_weights) ready.write_weights = nullptr;
    return ready;
  }

  fs::path folder;
  StoredContext stored;
  Catalogue catalogue;
  Configuration compiled;
  bool has_weights;
  Settings hardware;  // empty for the stored one
};

CompiledContext::CompiledContext(const fs::path& folder)
    : parts_(std::make_shared<const Parts>(folder, nullptr)) {}

CompiledContext::CompiledContext(const fs::path& folder, const HardwareDescription& hardware)
    : parts_(std::make_shared<const Parts>(folder, &hardware.detail())) {}

std::uint64_t CompiledContext::size_bytes() const {
  return parts_->stored.context.dram.bytes();
}

bool CompiledContext::has_weights() const {
  return parts_->has_weights;
}

fs::path CompiledContext::tokenizer_file() const {
  return parts_->stored.has_tokenizer ? parts_->folder / kTokenizerFile : fs::path();
}

std::string CompiledContext::hardware_json() const {
  Json hardware = Json::parse(parts_->stored.resolved_hardware);
  hardware.erase("transport");
  hardware.erase(kPluginsKey);
  return hardware.dump(2);
}

void CompiledContext::load(std::uint64_t base, const Writer& write) const {
  check_base(base, size_bytes());
  ReadyContext ready = parts_->ready_for({});
  for (const CompiledPhase* phase : ready.context.all_streams())
    write(base + phase->stream_offset, phase->stream.data(), phase->stream.size());
  if (!ready.write_weights) return;
  const std::uint64_t weights = base + ready.context.dram[RegionId::kWeights].offset;
  ready.write_weights([&](std::int64_t offset, const std::uint8_t* bytes, std::int64_t length) {
    write(weights + offset, bytes, length);
  });
  if (ready.context.reads_unwritten_cache())
    write_zeros(base, ready.context.dram[RegionId::kKvCache], write);
}

Request CompiledContext::request(std::uint64_t base, const RequestOptions& options) const {
  check_base(base, size_bytes());
  ReadyContext ready = parts_->ready_for(options);
  check_driver_runs_alone(ready.configuration.workload);
  Request request;
  for (const CompiledPhase& phase : ready.context.phases)
    request.phases_.push_back({phase.name, phase.stream, base + phase.stream_offset});
  request.parameters_ = base + ready.context.dram[RegionId::kParameters].offset;
  request.prompt_ = checked_prompt(options, ready.configuration);
  request.stop_tokens_ = stop_tokens_of(ready, {});
  request.request_ =
      driver_request(ready.context, ready.configuration.workload, base, request.stop_tokens_);
  request.model_ =
      driver_model(ready.context, ready.configuration.workload, base, request.stop_tokens_);
  request.planned_result_ = describe_compiled(ready.configuration, ready.context)
                                .dump(-1, ' ', false, Json::error_handler_t::replace);
  return request;
}

}  // namespace vp_npu
