#include "models/interconnect/interconnect.hpp"

#include <algorithm>

#include "models/common/clock.hpp"
#include "models/common/tile.hpp"

namespace vp_npu {
namespace {

// How much of a pause the transfers after it may make up for.
constexpr double kCreditPs = 20e6;

// More than any target accepts, and few enough for their time to be counted.
constexpr double kMostBytes = 0x1p40;

// A double, because only the target checks a shape and the product may not fit an integer.
double bytes_of(const tlm::tlm_generic_payload& payload) {
  if (payload.get_command() != tlm::TLM_IGNORE_COMMAND) return payload.get_data_length();
  const auto* tile = payload.get_extension<TileExtension>();
  if (tile == nullptr) return 0;
  return std::min(kMostBytes, static_cast<double>(tile->shape.run_bytes) *
                                  static_cast<double>(tile->shape.rows) *
                                  static_cast<double>(tile->shape.planes));
}

}  // namespace

Interconnect::Interconnect(const sc_core::sc_module_name& name, const ComponentContext& context)
    : sc_module(name), initiators("initiators"), memory("memory"), pacing_clock_(context.clock) {
  initiators.register_b_transport(this, &Interconnect::b_transport);
  initiators.register_transport_dbg(this, &Interconnect::transport_dbg);
  initiators.register_get_direct_mem_ptr(this, &Interconnect::get_direct_mem_ptr);
}

void Interconnect::b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload,
                               sc_core::sc_time& delay) {
  if (const double bytes = bytes_of(payload); bytes <= 0) {
    memory->b_transport(payload, delay);
  } else if (paced_ps_per_byte_ != 0 && payload.get_command() == tlm::TLM_IGNORE_COMMAND) {
    carry_paced(payload, bytes, delay);
  } else {
    carry(payload, bytes, delay);
  }
  payload.set_dmi_allowed(false);
}

void Interconnect::limit_rate(double gbps) {
  paced_ps_per_byte_ = gbps == 0 ? 0 : 1e3 / gbps;
  paid_until_ps_ = static_cast<double>(pacing_clock_.now_ps());
}

[[gnu::noinline]] void Interconnect::carry_paced(tlm::tlm_generic_payload& payload, double bytes,
                                                 sc_core::sc_time& delay) {
  const auto now_ps = [this] { return static_cast<double>(pacing_clock_.now_ps()); };
  paid_until_ps_ = std::max(paid_until_ps_, now_ps() - kCreditPs) + bytes * paced_ps_per_byte_;
  const double end_ps = paid_until_ps_;
  carry(payload, bytes, delay);
  if (payload.is_response_ok() && end_ps > now_ps())
    delay = std::max(delay, pacing_clock_.picoseconds(end_ps - now_ps()));
}

unsigned Interconnect::transport_dbg(int /*initiator*/, tlm::tlm_generic_payload& payload) {
  return memory->transport_dbg(payload);
}

bool Interconnect::get_direct_mem_ptr(int /*initiator*/, tlm::tlm_generic_payload& /*payload*/,
                                      tlm::tlm_dmi& dmi) {
  dmi.init();  // the whole address range
  dmi.allow_read_write();
  return false;
}

}  // namespace vp_npu
