// The memory manager of the bursts' payloads.
#pragma once

#include <deque>
#include <tlm>
#include <vector>

#include "models/transport/tile_bursts.hpp"

namespace vp_npu {

// It has its own buffer, which stays valid for as long as anybody holds a reference.
struct BurstPayload : tlm::tlm_generic_payload {
  const TileBursts* tile = nullptr;
  Burst burst;  // as sent: an interconnect may change the payload's address
  std::vector<std::uint8_t> buffer;
};

class PayloadPool : private tlm::tlm_mm_interface {
 public:
  // Ready to be sent, with one reference for the caller.
  BurstPayload& prepare(const TileBursts& tile, const Burst& burst);

  // Delivers what a read has brought, drops the caller's reference, and gives the response.
  static tlm::tlm_response_status finish(BurstPayload& payload);

 private:
  void free(tlm::tlm_generic_payload* payload) override;

  std::deque<BurstPayload> payloads_;
  std::vector<BurstPayload*> unused_;
};

}  // namespace vp_npu
