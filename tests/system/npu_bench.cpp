#include "tests/system/npu_bench.hpp"

#include <array>

#include "compiler/artefacts/driver_view.hpp"
#include "compiler/artefacts/ready_context.hpp"
#include "firmware/little_endian.h"
#include "models/common/plain_access.hpp"
#include "models/npu/builtin_models.hpp"
#include "models/npu/npu.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {

NpuBench::NpuBench(const std::vector<std::string>& settings,
                   tlm::tlm_base_target_socket_b<>& memory, const sc_core::sc_module_name& name)
    : sc_module(name) {
  Trial trial{{"model.weight_precision=int8", "model.activation_precision=fp16"}};
  trial.settings.insert(trial.settings.end(), settings.begin(), settings.end());
  const Configuration configuration = configuration_of(trial);
  const Registry registry = builtin_models();
  ready_ = std::make_unique<ReadyContext>(
      compile_context(configuration, {}, registry.cost_model(configuration.hardware)));
  npu_ = std::make_unique<Npu>("npu", configuration.hardware, registry);
  npu_->mem.bind(monitor.from_initiator);
  monitor.to_target.bind(memory);
  registers_.bind(npu_->regs);
  npu_->irq.bind(irq_);
  sc_core::sc_spawn([this] {
    run();
    outcome.finished = true;
  });
}

NpuBench::~NpuBench() = default;

bool NpuBench::write_memory(Address address, const std::uint8_t* bytes, std::size_t length) {
  Bytes copy(bytes, bytes + length);
  return timed_access(*monitor.to_target[0], Direction::kWrite, address, copy.data(), length);
}

std::uint32_t NpuBench::access_register(bool writes, std::uint32_t offset, std::uint32_t value) {
  std::array<std::uint8_t, 4> bytes{};
  vp_npu_write32(bytes.data(), value);
  timed_access(*registers_[0], writes ? Direction::kWrite : Direction::kRead, offset, bytes.data(),
               4);
  return vp_npu_read32(bytes.data());
}

void NpuBench::run() {
  const vp_npu_hooks hooks{
      this,
      [](void* self, std::uint32_t offset) {
        return static_cast<NpuBench*>(self)->access_register(false, offset, 0);
      },
      [](void* self, std::uint32_t offset, std::uint32_t value) {
        static_cast<NpuBench*>(self)->access_register(true, offset, value);
      },
      [](void* self, std::uint64_t address, const std::uint8_t* bytes, std::size_t length) {
        return static_cast<NpuBench*>(self)->write_memory(address, bytes, length);
      },
      [](void* self) {
        const sc_core::sc_signal<bool>& irq = static_cast<NpuBench*>(self)->irq_;
        if (!irq.read()) sc_core::wait(irq.posedge_event());
      }};
  vp_npu_device device{};
  vp_npu_open(&device, &hooks);

  const Context& context = ready_->context;
  const Workload& workload = ready_->configuration.workload;
  ready_->write_weights([&](std::int64_t offset, const std::uint8_t* bytes, std::int64_t length) {
    write_memory(context.dram[RegionId::kWeights].offset + offset, bytes, length);
  });
  const std::vector<std::uint32_t> prompt{3, 141, 59, 26, 5}, no_stop_tokens;
  vp_npu_request request = driver_request(context, workload, 0, no_stop_tokens);
  request.prompt_tokens = prompt.size();
  const Address parameters = context.dram[RegionId::kParameters].offset;
  vp_npu_prepare(&device, parameters, &request, prompt.data());

  for (const CompiledPhase& phase : context.phases) {
    vp_npu_program program{};
    vp_npu_load(&device, phase.stream.data(), phase.stream.size(), phase.stream_offset,
                phase.name.c_str(), &program);
    vp_npu_launch(&device, &program, parameters);
    const auto collect = [](void* self, std::uint32_t token) {
      static_cast<Outcome*>(self)->tokens.push_back(token);
    };
    if (vp_npu_wait(&device, collect, &outcome) != VP_NPU_OK) {
      outcome.fault = npu_->last_fault()->detail;
      return;
    }
  }
  outcome.logits.resize(4 * workload.model.vocab_size);
  timed_access(*monitor.to_target[0], Direction::kRead, context.dram[RegionId::kActivations].offset,
               outcome.logits.data(), outcome.logits.size());
}

}  // namespace vp_npu::test
