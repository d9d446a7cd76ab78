#include "include/vp_npu/device.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>

#include "platform/runtime/device/requests.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu {
namespace {

bool is_register(std::uint32_t offset) {
#define VP_NPU_OFFSET_OF(name, offset, access, reset, bits, meaning) offset,
  const std::array offsets{VP_NPU_REGISTERS(VP_NPU_OFFSET_OF)};
  return std::count(offsets.begin(), offsets.end(), offset) != 0;
}

void require_offset(bool exists, std::uint32_t offset, const std::string& kind) {
  if (exists) return;
  throw InputError({"", "offset", fmt::format("{:#x}", offset)}, "there is no such " + kind,
                   "use one of the VP_NPU_REG_ names");
}

}  // namespace

struct Device::Parts {
  template <class... Arguments>
  explicit Parts(const Arguments&... arguments) : board(arguments...) {}

  // Runs firmware that changes something, which only one caller may do at a time.
  void change(const std::function<void(vp_npu_device&)>& firmware) {
    if (is_busy) throw DeviceError("the device is busy with another call");
    const std::unique_ptr<bool, void (*)(bool*)> done(&is_busy, [](bool* busy) { *busy = false; });
    is_busy = true;
    board.run([&] { firmware(board.drivers().npu()); });
  }

  template <class Question>
  auto ask(Question question) {
    decltype(question(board.drivers().npu())) answer{};
    board.inspect([&](const vp_npu_device& npu) { answer = question(npu); });
    return answer;
  }

  vp_npu_cache cache() {
    return ask([](const vp_npu_device& npu) {
      vp_npu_cache found{};
      vp_npu_get_cache(&npu, &found);
      return found;
    });
  }

  ResidentModel& loaded() const {
    if (!model) throw DeviceError("no model is loaded; call load_model first");
    return *model;
  }

  void unload(vp_npu_device& npu) {
    Drivers::require(vp_npu_unload(&npu), "unload the model");
    model.reset();
  }

  // Beside the old model if there is room. If not, that goes only once the new one has been read.
  std::unique_ptr<ResidentModel> make_room(const OpenedModel& opened, vp_npu_device& npu) {
    if (auto placed = ResidentModel::place(opened, board)) return placed;
    const std::int64_t bytes = ResidentModel::bytes_of(opened);
    if (bytes > board.memory().capacity_bytes()) {
      throw InputError({opened.config.model_path},
                       fmt::format("the model needs {} bytes, and the device's memory has {}",
                                   bytes, board.memory().capacity_bytes()),
                       "lower n_ctx, or give the device more memory");
    }
    if (opened.ready.write_weights)
      opened.ready.write_weights([](std::int64_t, const std::uint8_t*, std::int64_t) {});
    unload(npu);
    return ResidentModel::place(opened, board);
  }

  void write_queue_size(const vp_npu_device& npu) const {
    npu.hooks.write_register(npu.hooks.context, VP_NPU_REG_BATCH_SIZE, queue.size());
  }

  Board board;
  ModelConfig config;
  std::unique_ptr<ResidentModel> model;
  std::vector<InferenceRequest> queue;
  std::vector<InferenceResult> results;
  bool is_busy = false;
};

Device::Device() : Device(HardwareDescription::load("mobile", {{}, /*moves_data=*/true})) {}

Device::Device(const HardwareDescription& hardware) : parts_(std::make_unique<Parts>(hardware)) {}

Device::Device(const HardwareDescription& hardware, const DeviceHooks& hooks)
    : parts_(std::make_unique<Parts>(hardware, hooks)) {}

Device::~Device() = default;

void Device::set_model_config(const ModelConfig& config) {
  parts_->config = config;
}

double Device::load_model() {
  return switch_model(parts_->config);
}

double Device::switch_model(const ModelConfig& config) {
  Board& board = parts_->board;
  const OpenedModel opened = open_model(config, board.described(), board.drivers().has_gpu());
  const double start_ms = Board::now_ms();
  parts_->change([&](vp_npu_device& npu) {
    board.drivers().check_streams(opened.ready.context);
    std::unique_ptr<ResidentModel> model = parts_->make_room(opened, npu);
    model->load();
    parts_->model = std::move(model);
    parts_->config = opened.config;
    if (opened.gpu_layers) vp_npu_set_gpu_layers(&npu, *opened.gpu_layers);
  });
  return Board::now_ms() - start_ms;
}

void Device::unload_model() {
  parts_->change([&](vp_npu_device& npu) { parts_->unload(npu); });
}

bool Device::is_model_loaded() const {
  return (read_register(VP_NPU_REG_STATUS) & VP_NPU_STATUS_MODEL_LOADED) != 0;
}

std::vector<std::string> Device::notices() const {
  return parts_->model ? parts_->model->opened().ready.configuration.notices : Notices();
}

double Device::load_adapter(const std::string& name, const std::string& path) {
  // Here, and not in the firmware, whose thread has a small stack.
  const OpenedAdapter opened =
      open_adapter(path, parts_->loaded().opened(), parts_->board.described().hardware);
  const double start_ms = Board::now_ms();
  parts_->change([&](vp_npu_device& /*npu*/) { parts_->loaded().adapters.load(name, opened); });
  return Board::now_ms() - start_ms;
}

void Device::unload_adapter(const std::string& name) {
  parts_->change([&](vp_npu_device& /*npu*/) { parts_->loaded().adapters.unload(name); });
}

std::vector<std::string> Device::adapters() const {
  return parts_->model ? parts_->model->adapters.names() : std::vector<std::string>();
}

void Device::select_adapter(const std::string& name) {
  parts_->change([&](vp_npu_device& /*npu*/) { parts_->loaded().adapters.select(name); });
}

std::string Device::selected_adapter() const {
  return parts_->model ? parts_->model->adapters.selected() : "";
}

InferenceResult Device::infer(const InferenceRequest& request) {
  InferenceResult result;
  parts_->change([&](vp_npu_device& /*npu*/) {
    result = run_request(request, parts_->loaded(), parts_->board);
  });
  return result;
}

void Device::enable_kv_cache(bool prefer_sram) {
  parts_->change([&](vp_npu_device& /*npu*/) { parts_->loaded().start_conversation(prefer_sram); });
}

void Device::disable_kv_cache() {
  parts_->change([&](vp_npu_device& /*npu*/) {
    if (parts_->model) parts_->model->end_conversation();
  });
}

bool Device::is_kv_cache_enabled() const {
  return (read_register(VP_NPU_REG_STATUS) & VP_NPU_STATUS_KV_CACHED) != 0;
}

bool Device::is_kv_cache_in_sram() const {
  return parts_->cache().in_sram;
}

std::uint64_t Device::get_kv_cache_size() const {
  return parts_->cache().bytes;
}

std::uint64_t Device::get_kv_cache_addr() const {
  return parts_->cache().address;
}

void Device::set_gpu_layers(std::uint32_t layers) {
  parts_->change([&](vp_npu_device& npu) {
    if (layers != 0 && npu.gpu == nullptr) throw DeviceError("this platform has no GPU");
    if (layers != 0 && parts_->model && !parts_->model->opened().workload().gpu_layers) {
      throw DeviceError(
          "the model has no streams for the GPU; compile it with model.gpu_layers at any value");
    }
    if (parts_->model && layers != get_gpu_layers()) parts_->model->disturb_sram();
    vp_npu_set_gpu_layers(&npu, layers);
  });
}

std::uint32_t Device::get_gpu_layers() const {
  return read_register(VP_NPU_REG_GPU_LAYERS);
}

bool Device::is_gpu_active() const {
  return (read_register(VP_NPU_REG_STATUS) & VP_NPU_STATUS_GPU_ACTIVE) != 0;
}

void Device::enable_token_interrupts(std::uint32_t vector) {
  if (vector >= InterruptController::kVectors) {
    throw InputError({"", "vector", std::to_string(vector)}, "there is no such interrupt vector",
                     fmt::format("use 0 to {}", InterruptController::kVectors - 1));
  }
  parts_->change([&](vp_npu_device& npu) {
    if (Soc* soc = parts_->board.soc()) soc->host().set_npu_vector(vector);
    vp_npu_set_token_interrupts(&npu, true);
  });
}

void Device::disable_token_interrupts() {
  parts_->change([](vp_npu_device& npu) { vp_npu_set_token_interrupts(&npu, false); });
}

bool Device::are_interrupts_enabled() const {
  return (read_register(VP_NPU_REG_IRQ_ENABLE) & VP_NPU_IRQ_TOKEN_READY) != 0;
}

std::int64_t Device::interrupts_taken(std::uint32_t vector) const {
  Soc* soc = parts_->board.soc();
  if (soc == nullptr || soc->host().interrupts_taken().count(vector) == 0) return 0;
  return soc->host().interrupts_taken().at(vector);
}

std::size_t Device::add_batch_request(const InferenceRequest& request) {
  const std::size_t index = parts_->queue.size();
  parts_->change([&](vp_npu_device& npu) {
    if (parts_->model) check_request(request, queued_name(index), *parts_->model);
    parts_->queue.push_back(request);
    parts_->write_queue_size(npu);
  });
  return index;
}

void Device::process_batch() {
  if (parts_->queue.empty()) return;
  parts_->change([&](vp_npu_device& npu) {
    std::exception_ptr failure;
    try {
      parts_->results = run_queue(parts_->queue, parts_->loaded(), parts_->board);
      parts_->queue.clear();
    } catch (...) {
      failure = std::current_exception();  // a thread must not wait within a handler
    }
    parts_->write_queue_size(npu);
    if (failure) std::rethrow_exception(failure);
  });
}

const std::vector<InferenceResult>& Device::get_batch_results() const {
  return parts_->results;
}

void Device::clear_batch() {
  parts_->change([&](vp_npu_device& npu) {
    parts_->queue.clear();
    parts_->results.clear();
    parts_->write_queue_size(npu);
  });
}

std::size_t Device::get_batch_queue_size() const {
  return read_register(VP_NPU_REG_BATCH_SIZE);
}

void Device::set_watchdog(std::uint32_t microseconds) {
  parts_->change([&](vp_npu_device& npu) { vp_npu_set_watchdog(&npu, microseconds); });
}

std::uint32_t Device::read_register(std::uint32_t offset) const {
  require_offset(is_register(offset), offset, "register");
  return parts_->ask(
      [&](const vp_npu_device& npu) { return npu.hooks.read_register(npu.hooks.context, offset); });
}

std::uint64_t Device::read_counter(std::uint32_t offset) const {
  require_offset(is_register(offset) && offset >= VP_NPU_REG_CYCLES && offset % 8 == 0, offset,
                 "counter");
  return parts_->ask([&](const vp_npu_device& npu) { return vp_npu_read_counter(&npu, offset); });
}

std::uint64_t Device::free_memory_bytes() const {
  return parts_->board.memory().free_bytes();
}

Npu& Device::npu() const {
  if (Soc* soc = parts_->board.soc()) return soc->npu();
  throw DeviceError("the NPU belongs to your own platform");
}

Board& Device::detail() const {
  return parts_->board;
}

}  // namespace vp_npu
