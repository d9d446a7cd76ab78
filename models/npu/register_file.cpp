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

const RegisterInfo* find_register(Address offset) {
  const auto* info = std::find_if(kRegisterTable.begin(), kRegisterTable.end(),
                                  [&](const RegisterInfo& row) { return row.offset == offset; });
  return info == kRegisterTable.end() ? nullptr : info;
}

tlm::tlm_response_status judge(const tlm::tlm_generic_payload& payload) {
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  if (payload.get_data_length() != 4 || payload.get_streaming_width() < 4)
    return tlm::TLM_BURST_ERROR_RESPONSE;
  const RegisterInfo* info = find_register(payload.get_address());
  if (info == nullptr) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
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
  port.register_transport_dbg(this, &RegisterFile::transport_dbg);
  // A signal takes one driving process, and both the host's thread and the sequencer's change it.
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&changed_);
  sc_core::sc_spawn([this] { drive_interrupt(); }, "drive_interrupt", &options);
}

void RegisterFile::end_of_elaboration() {
  if (reset.size() == 0) return;
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&reset->value_changed_event());
  sc_core::sc_spawn([this] { follow_reset_input(); }, "follow_reset_input", &options);
}

LaunchRequest RegisterFile::await_doorbell() {
  while (!rung_) wait(changed_);
  launch_ = LaunchState::kRunning;
  return *std::exchange(rung_, std::nullopt);
}

bool RegisterFile::write_token(std::uint32_t token) {
  while (tokens_.size() == kTokenFifoDepth) wait(changed_);
  if (launch_ == LaunchState::kCancelled) return false;
  tokens_.push_back(token);
  changed_.notify(sc_core::SC_ZERO_TIME);
  return true;
}

void RegisterFile::finish(const std::optional<FaultReport>& fault) {
  const bool cancelled = std::exchange(launch_, LaunchState::kNone) == LaunchState::kCancelled;
  last_fault_ = cancelled ? std::nullopt : fault;
  if (cancelled) return;
  status_ = fault ? VP_NPU_STATUS_FAULT : VP_NPU_STATUS_DONE;
  irq_latched_ |= fault ? VP_NPU_IRQ_FAULT : VP_NPU_IRQ_DONE;
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void RegisterFile::on_reset(std::function<void()> cancel) {
  cancels_.push_back(std::move(cancel));
}

void RegisterFile::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  // Accesses have side effects, so they happen at the initiator's own time.
  wait(delay);
  delay = clock_.cycles(kAccessCycles);
  payload.set_response_status(judge(payload));
  if (!payload.is_response_ok()) return;
  const Address offset = payload.get_address();
  if (payload.is_read()) {
    vp_npu_write32(payload.get_data_ptr(), peek(offset));
    if (offset == VP_NPU_REG_TOKEN && !tokens_.empty()) tokens_.pop_front();
  } else if (payload.is_write() && !held_in_reset()) {
    write(offset, vp_npu_read32(payload.get_data_ptr()));
  }
  changed_.notify(sc_core::SC_ZERO_TIME);
}

// Reads whole registers for as long as they adjoin. A write would have side effects.
unsigned RegisterFile::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (!payload.is_read()) return 0;
  unsigned done = 0;
  for (; done + 4 <= payload.get_data_length(); done += 4) {
    if (find_register(payload.get_address() + done) == nullptr) break;
    vp_npu_write32(payload.get_data_ptr() + done, peek(payload.get_address() + done));
  }
  return done;
}

std::uint32_t RegisterFile::peek(Address offset) const {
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
    case VP_NPU_REG_TOKEN:
      return tokens_.empty() ? 0 : tokens_.front();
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
    case VP_NPU_REG_WEIGHT_CACHE_BYTES:
      return hardware_.weight_cache_bytes();
    default:
      return 0;
  }
}

void RegisterFile::write(Address offset, std::uint32_t value) {
  switch (offset) {
    case VP_NPU_REG_CMD:
      if ((value & VP_NPU_CMD_RESET) != 0) cancel_and_clear();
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

void RegisterFile::cancel_and_clear() {
  status_ = irq_latched_ = 0;
  tokens_.clear();
  rung_.reset();
  if (launch_ != LaunchState::kRunning) return;
  launch_ = LaunchState::kCancelled;
  for (const auto& cancel : cancels_) cancel();
}

void RegisterFile::follow_reset_input() {
  if (!held_in_reset()) return;
  cancel_and_clear();
  irq_enable_ = 0;
  stream_ = parameters_ = 0;
  changed_.notify(sc_core::SC_ZERO_TIME);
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
