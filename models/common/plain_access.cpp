#include "models/common/plain_access.hpp"

namespace vp_npu {
namespace {

void prepare(tlm::tlm_generic_payload& payload, Direction direction, Address address,
             std::uint8_t* bytes, std::int64_t length) {
  payload.set_command(direction == Direction::kRead ? tlm::TLM_READ_COMMAND
                                                    : tlm::TLM_WRITE_COMMAND);
  payload.set_address(address);
  payload.set_data_ptr(bytes);
  payload.set_data_length(static_cast<unsigned>(length));
  payload.set_streaming_width(static_cast<unsigned>(length));
}

}  // namespace

bool timed_access(tlm::tlm_fw_transport_if<>& target, Direction direction, Address address,
                  std::uint8_t* bytes, std::int64_t length) {
  tlm::tlm_generic_payload payload;
  prepare(payload, direction, address, bytes, length);
  sc_core::sc_time delay;
  target.b_transport(payload, delay);
  sc_core::wait(delay);
  return payload.is_response_ok();
}

bool debug_access(tlm::tlm_fw_transport_if<>& target, Direction direction, Address address,
                  std::uint8_t* bytes, std::int64_t length) {
  tlm::tlm_generic_payload payload;
  prepare(payload, direction, address, bytes, length);
  return target.transport_dbg(payload) == length;
}

}  // namespace vp_npu
