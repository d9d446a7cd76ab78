#include "models/interconnect/interconnect.hpp"

#include "models/common/tile.hpp"

namespace vp_npu {
namespace {

// A double, because only the target checks a shape and the product may not fit an integer.
double bytes_of(const tlm::tlm_generic_payload& payload) {
  if (payload.get_command() != tlm::TLM_IGNORE_COMMAND) return payload.get_data_length();
  const auto* tile = payload.get_extension<TileExtension>();
  if (tile == nullptr) return 0;
  return static_cast<double>(tile->shape.run_bytes) * static_cast<double>(tile->shape.rows) *
         static_cast<double>(tile->shape.planes);
}

}  // namespace

Interconnect::Interconnect(const sc_core::sc_module_name& name, const ComponentContext& /*context*/)
    : sc_module(name), initiators("initiators"), memory("memory") {
  initiators.register_b_transport(this, &Interconnect::b_transport);
  initiators.register_transport_dbg(this, &Interconnect::transport_dbg);
  initiators.register_get_direct_mem_ptr(this, &Interconnect::get_direct_mem_ptr);
}

void Interconnect::b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload,
                               sc_core::sc_time& delay) {
  if (const double bytes = bytes_of(payload); bytes > 0) {
    carry(payload, bytes, delay);
  } else {
    memory->b_transport(payload, delay);
  }
  payload.set_dmi_allowed(false);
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
