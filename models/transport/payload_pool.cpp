#include "models/transport/payload_pool.hpp"

namespace vp_npu {

BurstPayload& PayloadPool::prepare(const TileBursts& tile, const Burst& burst) {
  if (unused_.empty()) {
    unused_.push_back(&payloads_.emplace_back());
    unused_.back()->set_mm(this);
  }
  BurstPayload& payload = *unused_.back();
  unused_.pop_back();
  payload.acquire();
  payload.tile = &tile;
  payload.burst = burst;

  const auto bytes = static_cast<unsigned>(burst.bytes);
  if (payload.buffer.size() < bytes) payload.buffer.resize(bytes);
  const bool writes = tile.direction() == Direction::kWrite;
  if (writes) tile.supply(burst, payload.buffer.data());
  payload.set_command(writes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  payload.set_address(burst.address);
  payload.set_data_ptr(payload.buffer.data());
  payload.set_data_length(bytes);
  payload.set_streaming_width(bytes);
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  return payload;
}

tlm::tlm_response_status PayloadPool::finish(BurstPayload& payload) {
  const tlm::tlm_response_status status = payload.get_response_status();
  if (status == tlm::TLM_OK_RESPONSE && payload.is_read()) {
    payload.tile->deliver(payload.burst, payload.buffer.data());
  }
  payload.release();
  return status;
}

void PayloadPool::free(tlm::tlm_generic_payload* payload) {
  payload->reset();  // frees the extensions that others have left to the memory manager
  unused_.push_back(static_cast<BurstPayload*>(payload));
}

}  // namespace vp_npu
