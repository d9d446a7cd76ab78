#include "platform/soc/launcher.hpp"

#include <array>
#include <fmt/core.h>
#include <stdexcept>

#include "compiler/artefacts/driver_view.hpp"
#include "firmware/little_endian.h"
#include "firmware/parameter_block.h"
#include "models/common/plain_access.hpp"
#include "platform/soc/drivers.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu {
namespace {

void require(bool holds, const char* action) {
  if (!holds) throw std::runtime_error(fmt::format("the host could not {}", action));
}

}  // namespace

Launcher::Launcher(const Inference& run, Soc& soc, const ContextMemory& memory,
                   InferenceOutcome& result, Drivers& drivers)
    : inference(run),
      workload(run.workload),
      outcome(result),
      soc_(soc),
      host_(soc.host()),
      memory_(memory),
      drivers_(drivers),
      start_(host_.now()),
      counted_busy_time_(std::make_shared<Picoseconds>(host_.busy_time())) {}

Launcher::Launcher(const Launcher& main, const Inference& run, const ContextMemory& memory)
    : Launcher(run, main.soc_, memory, main.outcome, main.drivers_) {
  start_ = main.start_;
  counted_busy_time_ = main.counted_busy_time_;
}

vp_npu_request Launcher::request(std::int64_t sequence) const {
  vp_npu_request request =
      driver_request(inference.context, workload, kDramBase, inference.stop_tokens, sequence);
  if (workload.beam_size > 1) {
    request.steps = 1;
    request.stop_count = 0;
  }
  return request;
}

Address Launcher::cross_cache_of(std::int64_t sequence) const {
  const std::int64_t each = inference.context.dram[RegionId::kCrossCache].bytes / workload.batch;
  return memory_.address_of(RegionId::kCrossCache) + sequence / workload.beam_size * each;
}

void Launcher::prepare(vp_npu_request request, const TokenIds& prompt) {
  request.prompt_tokens = prompt.size();
  Drivers::require(vp_npu_prepare(&drivers_.npu(), memory_.address_of(RegionId::kParameters),
                                  &request, prompt.data()),
                   "write the prompt");
  if (!workload.is_draft) outcome.prefilled_tokens += prompt.size();
  if (!workload.speech) return;
  set_parameter(field_of(request.sequence, VP_NPU_SEQUENCE_CROSS_CACHE),
                cross_cache_of(request.sequence), sizeof(Address));
}

void Launcher::rest(std::int64_t sequence) {
  vp_npu_request idle = request(sequence);
  idle.is_idle = true;
  prepare(idle);
}

void Launcher::launch(const std::string& phase, const TokenHandler& on_token) {
  if (outcome.fault) return;
  const std::string entry = (workload.is_draft ? kDraftPrefix : "") + phase;
  // Verifying counts as decode, which is the last.
  const std::vector<CompiledPhase>& phases = inference.context.phases;
  std::size_t index = 0;
  while (index + 1 < phases.size() && phases[index].name != entry) ++index;
  vp_npu_device& npu = drivers_.npu();
  const vp_npu_program program = driver_program(inference.context, entry, kDramBase);
  Drivers::require(vp_npu_launch(&npu, &program, memory_.address_of(RegionId::kParameters)),
                   "launch");
  TokenHandler handler = on_token;
  const auto pass_on = [](void* user, std::uint32_t word) {
    const std::uint32_t sequence = word >> VP_NPU_TOKEN_BITS;
    if (const TokenHandler& take = *static_cast<TokenHandler*>(user))
      take(sequence, word - (sequence << VP_NPU_TOKEN_BITS));
  };
  if (const vp_npu_status status = vp_npu_wait(&npu, pass_on, &handler);
      Drivers::is_fault(status)) {
    outcome.fault = drivers_.explain(status, entry);
  } else {
    Drivers::require(status, "finish a launch");
  }
  // What the host did to get here belongs to this phase.
  outcome.host_times[index] += host_.busy_time() - *counted_busy_time_;
  *counted_busy_time_ = host_.busy_time();
  outcome.total_time = elapsed();
}

Bytes Launcher::read(RegionId region, std::int64_t offset, std::int64_t length) {
  Bytes bytes(length);
  require(timed_access(*host_.bus[0], Direction::kRead, memory_.address_of(region) + offset,
                       bytes.data(), length),
          "read memory");
  return bytes;
}

void Launcher::write(RegionId region, std::int64_t offset, const std::uint8_t* bytes,
                     std::int64_t length) {
  const vp_npu_hooks& hooks = drivers_.npu().hooks;
  require(hooks.write_memory(hooks.context, memory_.address_of(region) + offset, bytes, length),
          "write memory");
}

std::uint32_t Launcher::parameter(std::int64_t offset) {
  return vp_npu_read32(read(RegionId::kParameters, offset, 4).data());
}

void Launcher::set_parameter(std::int64_t offset, std::uint64_t value, std::int64_t bytes) {
  std::array<std::uint8_t, sizeof value> word{};
  vp_npu_write64(word.data(), value);
  write(RegionId::kParameters, offset, word.data(), bytes);
}

void Launcher::rank(std::int64_t candidates) {
  sc_core::wait(candidates * soc_.hardware().platform.real("host.candidate_ns"), sc_core::SC_NS);
}

Picoseconds Launcher::elapsed() const {
  return host_.now() - start_;
}

}  // namespace vp_npu
