#include "platform/soc/drivers.hpp"

#include <array>
#include <fmt/core.h>

#include "firmware/stream_format.h"
#include "include/vp_npu/device.hpp"
#include "platform/soc/helper.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu {
namespace {

#define VP_NPU_FAULT_NAME(name, code, cause) #name,
constexpr std::array kFaultNames{VP_NPU_FAULTS(VP_NPU_FAULT_NAME)};

void require_usable(vp_npu_status status, const CompiledPhase& phase) {
  if (status == VP_NPU_WRONG_HARDWARE) {
    throw InputError({phase.file_name()},
                     "the stream needs more cores, SRAM, weight cache or DMA engines than this "
                     "hardware has",
                     "compile it for this hardware");
  }
  if (status == VP_NPU_NO_SUCH_ENTRY) {
    throw InputError({phase.file_name()}, "the stream has no entry point named " + phase.name,
                     "write it again with `vp_npu compile`");
  }
  Drivers::require(status, "load a stream");
}

}  // namespace

Drivers::Drivers(Soc& soc) : soc_(&soc), hooks_(soc.host().driver_hooks()) {
  if (soc.gpu() != nullptr) gpu_hooks_ = soc.host().gpu_hooks();
  if (soc.host_executor() != nullptr) host_hooks_ = soc.host().executor_hooks();
}

vp_npu_device& Drivers::npu() {
  if (is_open_) return npu_;
  require(vp_npu_open(&npu_, &hooks_), "open the NPU");
  if (gpu_hooks_) {
    require(vp_npu_open(&gpu_, &*gpu_hooks_), "open the GPU");
    npu_.gpu = &gpu_;
  }
  if (host_hooks_) {
    require(vp_npu_open(&host_, &*host_hooks_), "open the host's executor");
    npu_.host = &host_;
  }
  is_open_ = true;
  return npu_;
}

template <class Visit>
void Drivers::each_stream(const Context& context, Visit visit) {
  for (const CompiledPhase& phase : context.phases) require_usable(visit(npu(), phase), phase);
  for (const CompiledPhase& phase : context.verify_phases)
    require_usable(visit(npu(), phase), phase);
  if (context.draft) each_stream(*context.draft, visit);
  for (const CompiledPhase& phase : context.host_phases) {
    if (host_hooks_) require_usable(visit(host_, phase), phase);
  }
  if (!has_gpu()) return;
  for (const CompiledPhase& phase : context.gpu_phases) require_usable(visit(gpu_, phase), phase);
}

void Drivers::check_streams(const Context& context) {
  each_stream(context, [](vp_npu_device& device, const CompiledPhase& phase) {
    std::uint32_t index = 0;
    return vp_npu_find_entry(&device, phase.stream.data(), phase.stream.size(), phase.name.c_str(),
                             &index);
  });
  if (!context.cache.in_sram) return;
  for (const CompiledPhase& phase : context.phases) {
    const std::int64_t bytes = context.dram[RegionId::kKvCache].bytes +
                               vp_npu_read32(&phase.stream[VP_NPU_HEADER_SRAM_BYTES]);
    if (bytes > npu().sram_bytes) require_usable(VP_NPU_WRONG_HARDWARE, phase);
  }
}

void Drivers::load_streams(const Context& context, Address base) {
  each_stream(context, [base](vp_npu_device& device, const CompiledPhase& phase) {
    vp_npu_program program{};
    const vp_npu_status status =
        vp_npu_load(&device, phase.stream.data(), phase.stream.size(), base + phase.stream_offset,
                    phase.name.c_str(), &program);
    return status == VP_NPU_OK && program.entry != 0 ? VP_NPU_NO_SUCH_ENTRY : status;
  });
}

std::string Drivers::explain(vp_npu_status status, const std::string& phase) const {
  if (!is_fault(status)) return vp_npu_status_text(status);
  const bool is_npu = status == VP_NPU_FAULTED;
  const bool is_gpu = status == VP_NPU_GPU_FAULTED;
  const vp_npu_device& device = is_npu ? npu_ : is_gpu ? gpu_ : host_;
  std::string detail = device.fault_code < kFaultNames.size() ? kFaultNames[device.fault_code] : "";
  if (soc_ != nullptr) {
    Helper* helper = is_gpu ? soc_->gpu() : soc_->host_executor();
    const auto& fault = (is_npu ? soc_->npu() : helper->executor()).last_fault();
    if (fault) detail = fault->detail;
  }
  return fmt::format(
      "{}: {} at offset {:#x}: {}",
      CompiledPhase{is_npu ? phase : (is_gpu ? "gpu_" : "host_") + phase}.file_name(),
      vp_npu_status_text(status), device.fault_offset, detail);
}

void Drivers::require(vp_npu_status status, const char* action) {
  if (status == VP_NPU_OK) return;
  throw DeviceError(fmt::format("the driver could not {}: {}", action, vp_npu_status_text(status)));
}

}  // namespace vp_npu
