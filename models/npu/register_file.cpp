#include "models/npu/register_file.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>

#include "firmware/little_endian.h"
#include "models/common/clock.hpp"
#include "models/probe/probe.hpp"
#include "models/transport/request_checks.hpp"

namespace vp_npu {
namespace {

constexpr Cycles kAccessCycles = 10;
constexpr std::int64_t kCacheAlignment = 64;

enum AccessRule { RO, HW, WO, RW, W1C };

struct RegisterInfo {
  Address offset;
  AccessRule rule;
  std::uint32_t reset_value;
  std::uint32_t writable_bits;
};

#define VP_NPU_REGISTER_INFO(name, offset, access, reset, bits, meaning) \
  RegisterInfo{offset, access, reset, bits},
constexpr std::array kRegisterTable{VP_NPU_REGISTERS(VP_NPU_REGISTER_INFO)};

const RegisterInfo* find_register(Address offset) {
  const auto* info = std::find_if(kRegisterTable.begin(), kRegisterTable.end(),
                                  [&](const RegisterInfo& row) { return row.offset == offset; });
  return info == kRegisterTable.end() ? nullptr : info;
}

tlm::tlm_response_status judge(const tlm::tlm_generic_payload& payload) {
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return tlm::TLM_OK_RESPONSE;
  if (const auto status = check_plain_access(payload); status != tlm::TLM_OK_RESPONSE)
    return status;
  if (payload.get_data_length() != 4) return tlm::TLM_BURST_ERROR_RESPONSE;
  const RegisterInfo* info = find_register(payload.get_address());
  if (info == nullptr) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  return payload.is_write() && info->writable_bits == 0 ? tlm::TLM_COMMAND_ERROR_RESPONSE
                                                        : tlm::TLM_OK_RESPONSE;
}

}  // namespace

RegisterFile::RegisterFile(const sc_core::sc_module_name& name, const Hardware& hardware,
                           const Clock& clock, Probe& probe)
    : sc_module(name), hardware_(hardware), clock_(clock), probe_(probe), counters_(clock) {
  port.register_b_transport(this, &RegisterFile::b_transport);
  port.register_transport_dbg(this, &RegisterFile::transport_dbg);
  probe.attach(counters_);
  power_on();
  // A signal takes one driving process, and both the host's thread and the sequencer's change it.
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&launch_.changed);
  sc_core::sc_spawn([this] { drive_interrupt(); }, "drive_interrupt", &options);
}

void RegisterFile::end_of_elaboration() {
  if (reset.size() == 0) return;
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&reset->value_changed_event());
  sc_core::sc_spawn([this] { follow_reset_input(); }, "follow_reset_input", &options);
}

void RegisterFile::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  // Accesses have side effects, so they happen at the initiator's own time.
  wait(delay);
  delay = clock_.cycles(kAccessCycles);
  payload.set_response_status(judge(payload));
  if (!payload.is_response_ok()) return;
  const Address offset = payload.get_address();
  if (payload.is_read()) {
    vp_npu_write32(payload.get_data_ptr(), read(offset));
  } else if (payload.is_write() && !held_in_reset()) {
    write(offset, vp_npu_read32(payload.get_data_ptr()) & find_register(offset)->writable_bits);
  }
  launch_.changed.notify(sc_core::SC_ZERO_TIME);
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
  const std::optional<FaultReport>& fault = launch_.last_fault();
  const bool faulted = fault && (launch_.status() & VP_NPU_STATUS_FAULT) != 0;
  switch (offset) {
    case VP_NPU_REG_STATUS:
      return status();
    case VP_NPU_REG_IRQ_STATUS:
      return launch_.pending_interrupts();
    case VP_NPU_REG_TOKEN:
      return launch_.tokens().empty() ? 0 : launch_.tokens().front();
    case VP_NPU_REG_TOKEN_COUNT:
      return launch_.tokens().size();
    case VP_NPU_REG_CALL:
      return launch_.service();
    case VP_NPU_REG_FAULT_CODE:
      return faulted ? fault->code : VP_NPU_FAULT_NONE;
    case VP_NPU_REG_FAULT_OFFSET:
      return faulted ? fault->offset : 0;
    default:
      return PerformanceCounters::has(offset) ? counters_.peek(offset) : word(offset);
  }
}

std::uint32_t RegisterFile::read(Address offset) {
  if (PerformanceCounters::has(offset)) return counters_.read(offset);
  if (offset != VP_NPU_REG_TOKEN) return peek(offset);
  const std::optional<std::uint32_t> token = launch_.take_token();
  if (token && word(VP_NPU_REG_BATCH_SIZE) != 0)
    word(VP_NPU_REG_BATCH_IDX) = first_request_ + (*token >> VP_NPU_TOKEN_BITS);
  return token.value_or(0);
}

void RegisterFile::write(Address offset, std::uint32_t value) {
  if (offset == VP_NPU_REG_CMD) return command(value);
  if (offset == VP_NPU_REG_DOORBELL) return ring(value);
  if (offset == VP_NPU_REG_IRQ_STATUS) return launch_.acknowledge(value);
  word(offset) = value;
}

std::uint64_t RegisterFile::pair(Address low, Address high) const {
  return std::uint64_t{word(high)} << 32 | word(low);
}

std::uint32_t RegisterFile::status() const {
  const bool offloads =
      (model_status_ & VP_NPU_STATUS_MODEL_LOADED) != 0 && word(VP_NPU_REG_GPU_LAYERS) != 0;
  return launch_.status() | model_status_ | (offloads ? VP_NPU_STATUS_GPU_ACTIVE : 0);
}

void RegisterFile::command(std::uint32_t bits) {
  const auto has = [&](std::uint32_t bit) { return (bits & bit) != 0; };
  if (has(VP_NPU_CMD_RESET)) launch_.reset();
  if (has(VP_NPU_CMD_CLEAR_COUNTERS)) counters_.clear();
  if (has(VP_NPU_CMD_RESUME)) launch_.resume();
  if (has(VP_NPU_CMD_UNLOAD_MODEL) && accepts("UNLOAD_MODEL", false)) unload_model();
  if (has(VP_NPU_CMD_LOAD_MODEL) && accepts("LOAD_MODEL", false))
    model_status_ |= VP_NPU_STATUS_MODEL_LOADED;
  if (has(VP_NPU_CMD_ALLOC_KVCACHE) && accepts("ALLOC_KVCACHE", true))
    allocate_cache(has(VP_NPU_CMD_KV_IN_SRAM));
}

bool RegisterFile::accepts(const char* what, bool needs_model) {
  const std::uint32_t now = status();
  if ((now & VP_NPU_STATUS_FAULT) != 0) return false;
  if ((now & VP_NPU_STATUS_BUSY) != 0) {
    launch_.stop_with_fault(VP_NPU_FAULT_BUSY, fmt::format("{} came during a launch", what));
    return false;
  }
  if (!needs_model || (now & VP_NPU_STATUS_MODEL_LOADED) != 0) return true;
  launch_.stop_with_fault(VP_NPU_FAULT_NO_MODEL, fmt::format("{} came before LOAD_MODEL", what));
  return false;
}

void RegisterFile::ring(std::uint32_t entry) {
  if (!accepts("the doorbell", true)) return;
  first_request_ = word(VP_NPU_REG_BATCH_IDX);
  if (word(VP_NPU_REG_BATCH_SIZE) != 0 && first_request_ >= word(VP_NPU_REG_BATCH_SIZE))
    return launch_.stop_with_fault(VP_NPU_FAULT_BAD_REGISTER, "BATCH_IDX is beyond BATCH_SIZE");
  launch_.ring({pair(VP_NPU_REG_STREAM_ADDR, VP_NPU_REG_STREAM_ADDR_HI),
                pair(VP_NPU_REG_PARAM_ADDR, VP_NPU_REG_PARAM_ADDR_HI), entry,
                word(VP_NPU_REG_GPU_LAYERS), cache_sram_bytes_},
               clock_.picoseconds(word(VP_NPU_REG_WATCHDOG) * 1e6));
}

void RegisterFile::unload_model() {
  free_cache();
  model_status_ = 0;
  word(VP_NPU_REG_STREAM_ADDR) = word(VP_NPU_REG_STREAM_ADDR_HI) = 0;
  word(VP_NPU_REG_PARAM_ADDR) = word(VP_NPU_REG_PARAM_ADDR_HI) = 0;
}

void RegisterFile::allocate_cache(bool in_sram) {
  const std::uint64_t bytes = pair(VP_NPU_REG_KV_CACHE_SIZE, VP_NPU_REG_KV_CACHE_SIZE_HI);
  if (bytes == 0) return free_cache();
  if (in_sram && bytes > word(VP_NPU_REG_SRAM_BYTES))
    return launch_.stop_with_fault(VP_NPU_FAULT_BAD_REGISTER, "the cache is larger than the SRAM");
  model_status_ = VP_NPU_STATUS_MODEL_LOADED | VP_NPU_STATUS_KV_CACHED;
  cache_sram_bytes_ = in_sram ? round_up(static_cast<std::int64_t>(bytes), kCacheAlignment) : 0;
  if (!in_sram) return;
  model_status_ |= VP_NPU_STATUS_KV_IN_SRAM;
  word(VP_NPU_REG_KV_CACHE_ADDR) = hardware_.sram_bytes() - cache_sram_bytes_;
  word(VP_NPU_REG_KV_CACHE_ADDR_HI) = 0;
}

void RegisterFile::free_cache() {
  model_status_ &= VP_NPU_STATUS_MODEL_LOADED;
  cache_sram_bytes_ = 0;
  word(VP_NPU_REG_KV_CACHE_ADDR) = word(VP_NPU_REG_KV_CACHE_ADDR_HI) = 0;
  word(VP_NPU_REG_KV_CACHE_SIZE) = word(VP_NPU_REG_KV_CACHE_SIZE_HI) = 0;
}

void RegisterFile::power_on() {
  unload_model();
  counters_.clear();
  for (const RegisterInfo& info : kRegisterTable) {
    if (!PerformanceCounters::has(info.offset)) word(info.offset) = info.reset_value;
  }
  word(VP_NPU_REG_CORES) = hardware_.cores();
  word(VP_NPU_REG_SRAM_BYTES) = hardware_.sram_bytes();
  word(VP_NPU_REG_DMA_ENGINES) = hardware_.dma_engines();
  word(VP_NPU_REG_WEIGHT_CACHE_BYTES) = hardware_.weight_cache_bytes();
}

void RegisterFile::follow_reset_input() {
  if (!held_in_reset()) return;
  launch_.reset();
  power_on();
  launch_.changed.notify(sc_core::SC_ZERO_TIME);
}

void RegisterFile::drive_interrupt() {
  const bool level = (launch_.pending_interrupts() & word(VP_NPU_REG_IRQ_ENABLE)) != 0;
  if (level != irq.read()) probe_.emit(&Listener::interrupt_changed, level, clock_.now_ps());
  irq.write(level);
}

}  // namespace vp_npu
