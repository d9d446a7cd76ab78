#include "models/link/link.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "models/arch/isa/address_map.hpp"
#include "models/common/clock.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

bool leaves_own_window(const Access& access) {
  return access.space == Space::kLocal && is_far(access.region.address);
}

// By the window of its far form.
std::int64_t memory_of(int core, const Access& access) {
  return window_of(far_address(core, access.region.address));
}

// A transfer ends with the slowest of its memories.
void add_timing(SramTiming& total, const SramTiming& part) {
  const Cycles conflict_free =
      std::max(total.cycles - total.conflict_cycles, part.cycles - part.conflict_cycles);
  total.cycles = std::max(total.cycles, part.cycles);
  total.conflict_cycles = total.cycles - conflict_free;
}

}  // namespace

Link::Link(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
           Probe& probe)
    : sc_module(name),
      clock_(clock),
      sram_targets_(hardware.cores()),
      engines_per_core_(static_cast<int>(hardware.dma_engines())),
      cores_(hardware.cores()),
      latency_cycles_(hardware.link_latency_cycles()),
      cache_bytes_(hardware.weight_cache_bytes()),
      cache_bytes_per_cycle_(hardware.weight_cache_bytes_per_cycle()),
      cache_schedule_(1, static_cast<double>(cache_bytes_per_cycle_)),
      cache_demand_(BankSchedule::padded(1)),
      cache_data_(hardware.moves_data ? cache_bytes_ : 0),
      part_claim_(new SramClaim),
      exchanged_bytes_(probe.counter("link.exchanged_bytes")),
      cache_read_bytes_(probe.counter("weight_cache.read_bytes")),
      cache_write_bytes_(probe.counter("weight_cache.write_bytes")) {
  engines.register_b_transport(this, &Link::b_transport);
  engines.register_get_direct_mem_ptr(this, &Link::get_direct_mem_ptr);
  part_payload_.set_command(tlm::TLM_IGNORE_COMMAND);
  part_payload_.set_extension(part_claim_);
  part_claim_->footprint = &part_;
}

void Link::b_transport(int engine, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const int core = cores_ == 1 ? 0 : engine / engines_per_core_;  // dividing is slow
  auto* claim = payload.get_extension<SramClaim>();
  // Only a claim that went whole to the core's own SRAM has a known demand.
  if (claim != nullptr && (claim->demand == nullptr || !claim->demand->is_known)) {
    for (const Access& access : *claim->footprint) {
      if (leaves_own_window(access)) return payload.set_response_status(answer_far(core, *claim));
    }
  }
  sram_targets_[core].b_transport(srams, payload, delay, core);
}

[[gnu::noinline]] tlm::tlm_response_status Link::answer_far(int core, SramClaim& claim) {
  try {
    serve_far(core, claim);
    count(core, *claim.footprint);
    return tlm::TLM_OK_RESPONSE;
  } catch (const DeviceFault& fault) {
    claim.fault = fault;
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
}

void Link::serve_far(int core, SramClaim& claim) {
  claim.timing = {};
  claim.bytes = claim.end = 0;
  bool leaves_core = false;
  std::int64_t served = kOwnWindow;  // a transfer has two sides, so one is enough to remember
  for (const Access& first : *claim.footprint) {
    const std::int64_t window = memory_of(core, first);
    if (first.space != Space::kLocal || window == served) continue;
    served = window;
    leaves_core = leaves_core || window != core + 1;
    part_.clear();
    for (const Access& access : *claim.footprint) {
      if (access.space != Space::kLocal || memory_of(core, access) != window) continue;
      const auto offset = static_cast<Address>(offset_in_window(access.region.address));
      part_.add(access.space, access.direction, {offset, access.region.shape});
    }
    if (window == kWeightCacheWindow) {
      claim_weight_cache(claim);
    } else if (window <= cores_) {
      claim_sram(window - 1, claim);
    } else {
      throw DeviceFault(VP_NPU_FAULT_OUT_OF_RANGE,
                        fmt::format("the address {:#x} is in none of the {} cores' SRAMs",
                                    first.region.address, cores_));
    }
  }
  if (leaves_core) claim.timing.cycles += latency_cycles_;
}

void Link::claim_sram(std::int64_t core, SramClaim& claim) {
  part_claim_->engine_cycles = claim.engine_cycles;
  part_claim_->fault.reset();
  part_payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay;
  srams[static_cast<int>(core)]->b_transport(part_payload_, delay);
  if (!part_payload_.is_response_ok()) {
    const DeviceFault fault =
        part_claim_->fault.value_or(DeviceFault(VP_NPU_FAULT_MEMORY_ERROR, "the SRAM refused it"));
    throw DeviceFault(fault.code(), fmt::format("in core {}, {}", core, fault.what()));
  }
  add_timing(claim.timing, part_claim_->timing);
  claim.bytes += part_claim_->bytes;
  claim.end = std::max(claim.end, part_claim_->end);
}

void Link::claim_weight_cache(SramClaim& claim) {
  std::int64_t bytes = 0;
  for (const Access& access : part_) {
    const Region& region = access.region;
    if (region.shape.extent() > cache_bytes_ - static_cast<std::int64_t>(region.address)) {
      throw DeviceFault(VP_NPU_FAULT_OUT_OF_RANGE,
                        fmt::format("{} bytes from {:#x} do not fit the weight cache's {} bytes",
                                    region.shape.extent(), region.address, cache_bytes_));
    }
    bytes += region.shape.bytes();
  }
  const Cycles alone = std::max(claim.engine_cycles, ceil_div(bytes, cache_bytes_per_cycle_));
  cache_demand_.front() = static_cast<double>(bytes);
  const double booked = cache_schedule_.book(clock_.now_cycles(), static_cast<double>(alone),
                                             cache_demand_, cache_demand_.front());
  add_timing(claim.timing, {std::max(alone, whole_cycles(booked)), 0});
}

void Link::count(int core, const Footprint& footprint) {
  std::int64_t exchanged = 0;  // once, even between two other cores
  for (const Access& access : footprint) {
    if (!leaves_own_window(access)) continue;
    const std::int64_t bytes = access.region.shape.bytes();
    if (memory_of(core, access) == kWeightCacheWindow) {
      (access.direction == Direction::kRead ? cache_read_bytes_ : cache_write_bytes_) += bytes;
    } else if (memory_of(core, access) != core + 1) {
      exchanged = bytes;
    }
  }
  exchanged_bytes_ += exchanged;
}

bool Link::get_direct_mem_ptr(int engine, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant) {
  const Address address = payload.get_address();
  const Address base = address - offset_in_window(address);
  const std::int64_t window = window_of(far_address(engine / engines_per_core_, address));
  if (window == kWeightCacheWindow && !cache_data_.empty()) {
    grant.set_dmi_ptr(cache_data_.data());
    grant.set_start_address(0);
    grant.set_end_address(cache_bytes_ - 1);
    grant.allow_read_write();
  } else {
    payload.set_address(address - base);
    if (window > cores_ || !srams[static_cast<int>(window - 1)]->get_direct_mem_ptr(payload, grant))
      return false;
  }
  grant.set_start_address(base + grant.get_start_address());
  grant.set_end_address(base + grant.get_end_address());
  return true;
}

}  // namespace vp_npu
