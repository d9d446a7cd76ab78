#include "platform/runtime/device/resident_model.hpp"

#include <fmt/core.h>
#include <utility>

#include "compiler/artefacts/driver_view.hpp"

namespace vp_npu {
namespace {

std::int64_t weight_bytes(const OpenedModel& model) {
  return model.ready.context.dram[RegionId::kWeights].bytes;
}

// With the weights apart, other streams can replace these without a second load.
Context without_weights(Context context) {
  const DramRegion weights = context.dram[RegionId::kWeights];
  for (DramRegion& region : context.dram.regions) {
    if (region.offset > weights.offset) region.offset -= DeviceMemory::rounded(weights.bytes);
  }
  return context;
}

std::int64_t program_bytes(const OpenedModel& model) {
  return model.ready.context.dram.bytes() - DeviceMemory::rounded(weight_bytes(model));
}

}  // namespace

std::unique_ptr<ResidentModel> ResidentModel::place(const OpenedModel& model, Board& board) {
  auto resident = std::make_unique<ResidentModel>(model, board);
  resident->weights_ = board.memory().allocate(weight_bytes(model));
  resident->program_ = board.memory().allocate(program_bytes(model));
  return resident->weights_ && resident->program_ ? std::move(resident) : nullptr;
}

std::int64_t ResidentModel::bytes_of(const OpenedModel& model) {
  return DeviceMemory::rounded(model.ready.context.dram.bytes());
}

void ResidentModel::load() {
  board_.load_weights(*weights_, weight_bytes(opened_), opened_.ready.write_weights);
  load_program();
  vp_npu_device& npu = board_.drivers().npu();
  npu.hooks.write_register(npu.hooks.context, VP_NPU_REG_CMD,
                           VP_NPU_CMD_UNLOAD_MODEL | VP_NPU_CMD_LOAD_MODEL);
}

void ResidentModel::load_program() {
  const Context context = without_weights(opened_.ready.context);
  board_.drivers().load_streams(context, *program_);
  model_ = driver_model(context, opened_.workload(), *program_, opened_.stop_tokens);
  model_.weights = *weights_;
  prepare_cache(model_.kv_cache, context.dram[RegionId::kKvCache].bytes);
}

void ResidentModel::prepare_cache(Address address, std::int64_t bytes) {
  if (opened_.ready.context.reads_unwritten_cache()) board_.clear(address, bytes);
}

DeviceMemory::Block ResidentModel::allocate(std::int64_t bytes, const char* what) {
  if (DeviceMemory::Block block = board_.memory().allocate(bytes)) return block;
  throw InputError(
      {opened_.config.model_path},
      fmt::format("the device's memory has no room for the {} bytes of {}", bytes, what),
      "lower n_ctx, or raise the hardware's dram.capacity_gb");
}

void ResidentModel::start_conversation(bool prefers_sram) {
  if (!opened_.ready.context.cache.is_kept) {
    throw InputError(opened_.workload().origins.at("prefill.kv_cache_write"),
                     "the model keeps no cache", "load it with one");
  }
  // What may fail comes first, so that the old conversation is still there if it does.
  std::optional<OpenedModel> other;
  DeviceMemory::Block program;
  if (opened_.checkpoint && prefers_sram != was_compiled_for_sram_) {
    other = recompile(opened_, board_.described(), prefers_sram);
    program = allocate(program_bytes(*other), "streams and activations");
  }
  const auto bytes = static_cast<std::int64_t>(model_.cache_bytes);
  if ((other ? *other : opened_).ready.context.cache.in_sram) {
    cache_.reset();
  } else if (!cache_) {
    cache_ = allocate(bytes, "a conversation's KV cache");
  }

  if (other) {
    program_ = std::move(program);
    opened_ = std::move(*other);
    was_compiled_for_sram_ = prefers_sram;
    load_program();
  }
  vp_npu_cache cache{0, model_.cache_bytes * model_.batch, true};
  if (cache_) {
    prepare_cache(*cache_, bytes);
    cache = {*cache_, model_.cache_bytes, false};
  }
  Drivers::require(vp_npu_set_cache(&board_.drivers().npu(), &cache), "allocate the KV cache");
  conversation.emplace();
}

void ResidentModel::end_conversation() {
  const vp_npu_cache none{};
  Drivers::require(vp_npu_set_cache(&board_.drivers().npu(), &none), "free the KV cache");
  cache_.reset();
  conversation.reset();
}

void ResidentModel::disturb_sram() {
  if (conversation && model_.cache_in_sram) conversation->cached = 0;
}

}  // namespace vp_npu
