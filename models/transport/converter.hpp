// Turns tiles and plain accesses into the base-protocol bursts of one transport.
#pragma once

#include <cstdint>
#include <memory>
#include <systemc>
#include <tlm_utils/simple_target_socket.h>

#include "models/transport/tile_bursts.hpp"

namespace vp_npu {

class Clock;
class Probe;
struct Parameters;

class Converter : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Converter> inside{"inside"};
  tlm::tlm_initiator_socket<> outside{"outside"};

  void cancel() { ++cancellations_; }

 protected:
  // One call on `inside`.
  class Transfer {
   public:
    Transfer(const Converter& converter, Address address, const TileExtension& tile)
        : bursts(address, tile), converter_(converter), cancellations_(converter.cancellations_) {}

    // Keeps the first error.
    void note(tlm::tlm_response_status response) {
      if (status_ == tlm::TLM_OK_RESPONSE) status_ = response;
    }
    tlm::tlm_response_status status() const {
      return cancellations_ == converter_.cancellations_ ? status_
                                                         : tlm::TLM_GENERIC_ERROR_RESPONSE;
    }
    bool has_more() const { return !bursts.done() && status() == tlm::TLM_OK_RESPONSE; }

    TileBursts bursts;

   private:
    const Converter& converter_;
    std::uint64_t cancellations_;
    tlm::tlm_response_status status_ = tlm::TLM_OK_RESPONSE;
  };

  explicit Converter(const sc_core::sc_module_name& name);

 private:
  // Sends bursts while the transfer has more, from `delay` on, and returns with none outstanding.
  // Other threads may call while one waits.
  virtual void carry(Transfer& transfer, sc_core::sc_time& delay) = 0;

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);
  tlm::tlm_response_status transport_tile(Address address, TileExtension& tile,
                                          sc_core::sc_time& delay);
  tlm::tlm_response_status transport_plain(const tlm::tlm_generic_payload& payload,
                                           sc_core::sc_time& delay);

  std::uint64_t cancellations_ = 0;
};

// `platform` is the hardware's, with the keys `lt.*` and `at.*`.
std::unique_ptr<Converter> make_lt_converter(const Parameters& platform, const Clock& clock,
                                             Probe& probe);
std::unique_ptr<Converter> make_at_converter(const Parameters& platform, Probe& probe);

}  // namespace vp_npu
