#include "models/transport/converter.hpp"

#include "models/transport/request_checks.hpp"

namespace vp_npu {

Converter::Converter(const sc_core::sc_module_name& name) : sc_module(name) {
  inside.register_b_transport(this, &Converter::b_transport);
  inside.register_transport_dbg(this, &Converter::transport_dbg);
}

void Converter::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.get_command() != tlm::TLM_IGNORE_COMMAND) {
    payload.set_response_status(transport_plain(payload, delay));
  } else if (auto* tile = payload.get_extension<TileExtension>()) {
    payload.set_response_status(transport_tile(payload.get_address(), *tile, delay));
  } else {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
}

unsigned Converter::transport_dbg(tlm::tlm_generic_payload& payload) {
  return outside->transport_dbg(payload);
}

tlm::tlm_response_status Converter::transport_tile(Address address, TileExtension& tile,
                                                   sc_core::sc_time& delay) {
  tile.acknowledged = true;
  if (tile.shape.empty()) return tlm::TLM_OK_RESPONSE;
  if (is_malformed(tile.shape)) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  Transfer transfer(*this, address, tile);
  carry(transfer, delay);
  return transfer.status();
}

tlm::tlm_response_status Converter::transport_plain(const tlm::tlm_generic_payload& payload,
                                                    sc_core::sc_time& delay) {
  if (const auto status = check_plain_access(payload); status != tlm::TLM_OK_RESPONSE)
    return status;
  TileExtension tile;
  tile.direction = direction_of(payload);
  tile.shape = {payload.get_data_length()};
  tile.data = payload.get_data_ptr();
  return transport_tile(payload.get_address(), tile, delay);
}

}  // namespace vp_npu
