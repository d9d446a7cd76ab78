#include "models/npu/register_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "firmware/little_endian.h"
#include "models/common/clock.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

constexpr Cycles kAccessCycles = 10;

enum AccessRule { RO, WO, RW, W1C };

struct RegisterInfo {
  Address offset;
  AccessRule rule;
};

#define VP_NPU_REGISTER_INFO(name, offset, access, meaning) RegisterInfo{offset, access},
constexpr std::array kRegisterTable{VP_NPU_REGISTERS(VP_NPU_REGISTER_INFO)};

tlm::tlm_response_status judge(const tlm::tlm_generic_payload& payload) {
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  if (payload.get_data_length() != 4 || payload.get_streaming_width() < 4)
    return tlm::TLM_BURST_ERROR_RESPONSE;
  const auto* info =
      std::find_if(kRegisterTable.begin(), kRegisterTable.end(),
                   [&](const RegisterInfo& row) { return row.offset == payload.get_address(); });
  if (info == kRegisterTable.end()) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  return payload.is_write() && info->rule == RO ? tlm::TLM_COMMAND_ERROR_RESPONSE
                                                : tlm::TLM_OK_RESPONSE;
}

void set_word(Address& address, int word, std::uint32_t value) {
  address = (address & ~(Address{UINT32_MAX} << 32 * word)) | Address{value} << 32 * word;
}

}  // namespace

RegisterFile::RegisterFile(const sc_core::sc_module_name& name, const Hardware& hardware,
                           const Clock& clock, Probe& probe)
    : sc_module(name), hardware_(hardware), clock_(clock), probe_(probe) {
  port.register_b_transport(this, &RegisterFile::b_transport);
  // A signal takes one driving process, and both the host's thread and the sequencer's change it.
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&changed_);
  sc_core::sc_spawn([this] { drive_interrupt(); }, "drive_interrupt", &options);
}

LaunchRequest RegisterFile::await_doorbell() {
  while (!rung_) wait(changed_);
  return *std::exchange(rung_, std::nullopt);
}

void RegisterFile::write_token(std::uint32_t token) {
  while (tokens_.size() == kTokenFifoDepth) wait(changed_);
  tokens_.push_back(token);
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void RegisterFile::finish(const std::optional<FaultReport>& fault) {
  last_fault_ = fault;
  status_ = fault ? VP_NPU_STATUS_FAULT : VP_NPU_STATUS_DONE;
  irq_latched_ |= fault ? VP_NPU_IRQ_FAULT : VP_NPU_IRQ_DONE;
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void RegisterFile::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  // Accesses have side effects, so they happen at the initiator's own time.
  wait(delay);
  delay = clock_.cycles(kAccessCycles);
  payload.set_response_status(judge(payload));
  if (!payload.is_response_ok()) return;
  if (payload.is_read()) vp_npu_write32(payload.get_data_ptr(), read(payload.get_address()));
  if (payload.is_write()) write(payload.get_address(), vp_npu_read32(payload.get_data_ptr()));
  changed_.notify(sc_core::SC_ZERO_TIME);
}

std::uint32_t RegisterFile::read(Address offset) {
  const bool faulted = (status_ & VP_NPU_STATUS_FAULT) != 0;
  switch (offset) {
    case VP_NPU_REG_ID:
      return VP_NPU_ID_VALUE;
    case VP_NPU_REG_STATUS:
      return status_ | (tokens_.empty() ? 0 : VP_NPU_STATUS_TOKEN_READY);
    case VP_NPU_REG_IRQ_ENABLE:
      return irq_enable_;
    case VP_NPU_REG_IRQ_STATUS:
      return pending_interrupts();
    case VP_NPU_REG_STREAM_ADDR:
    case VP_NPU_REG_STREAM_ADDR_HI:
      return stream_ >> 8 * (offset - VP_NPU_REG_STREAM_ADDR);
    case VP_NPU_REG_PARAM_ADDR:
    case VP_NPU_REG_PARAM_ADDR_HI:
      return parameters_ >> 8 * (offset - VP_NPU_REG_PARAM_ADDR);
    case VP_NPU_REG_TOKEN: {
      if (tokens_.empty()) return 0;
      const std::uint32_t token = tokens_.front();
      tokens_.pop_front();
      return token;
    }
    case VP_NPU_REG_FAULT_CODE:
      return faulted ? last_fault_->code : VP_NPU_FAULT_NONE;
    case VP_NPU_REG_FAULT_OFFSET:
      return faulted ? last_fault_->offset : 0;
    case VP_NPU_REG_CORES:
      return hardware_.cores();
    case VP_NPU_REG_SRAM_BYTES:
      return hardware_.sram_bytes();
    case VP_NPU_REG_DMA_ENGINES:
      return hardware_.dma_engines();
    default:
      return 0;
  }
}

void RegisterFile::write(Address offset, std::uint32_t value) {
  switch (offset) {
    case VP_NPU_REG_CMD:
      if ((value & VP_NPU_CMD_RESET) == 0 || (status_ & VP_NPU_STATUS_BUSY) != 0) break;
      status_ = irq_latched_ = 0;
      tokens_.clear();
      break;
    case VP_NPU_REG_IRQ_ENABLE:
      irq_enable_ = value & VP_NPU_IRQ_ALL;
      break;
    case VP_NPU_REG_IRQ_STATUS:
      irq_latched_ &= ~value;
      break;
    case VP_NPU_REG_STREAM_ADDR:
    case VP_NPU_REG_STREAM_ADDR_HI:
      set_word(stream_, offset == VP_NPU_REG_STREAM_ADDR ? 0 : 1, value);
      break;
    case VP_NPU_REG_PARAM_ADDR:
    case VP_NPU_REG_PARAM_ADDR_HI:
      set_word(parameters_, offset == VP_NPU_REG_PARAM_ADDR ? 0 : 1, value);
      break;
    case VP_NPU_REG_DOORBELL:
      if ((status_ & (VP_NPU_STATUS_BUSY | VP_NPU_STATUS_FAULT)) != 0) break;
      status_ = VP_NPU_STATUS_BUSY;
      rung_ = {stream_, parameters_, value};
      break;
    default:
      break;
  }
}

std::uint32_t RegisterFile::pending_interrupts() const {
  return irq_latched_ | (tokens_.empty() ? 0 : VP_NPU_IRQ_TOKEN_READY);
}

void RegisterFile::drive_interrupt() {
  const bool level = (pending_interrupts() & irq_enable_) != 0;
  if (level != irq.read()) probe_.emit(&Listener::interrupt_changed, level, clock_.now_ps());
  irq.write(level);
}

}  // namespace vp_npu
