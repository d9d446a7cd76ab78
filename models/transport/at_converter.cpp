// The `at` transport: aligned bursts in four phases, many of them outstanding.
#include <algorithm>
#include <deque>

#include "models/arch/config/parameters.hpp"
#include "models/probe/probe.hpp"
#include "models/transport/converter.hpp"
#include "models/transport/payload_pool.hpp"
#include "models/transport/requester.hpp"

namespace vp_npu {
namespace {

Requester::EndResponse end_response(const Parameters& platform) {
  return platform.text("at.end_response") == "call" ? Requester::EndResponse::kByCall
                                                    : Requester::EndResponse::kByReturn;
}

class AtConverter final : public Converter, private tlm::tlm_bw_transport_if<> {
 public:
  AtConverter(const sc_core::sc_module_name& name, const Parameters& platform, Probe& probe)
      : Converter(name),
        burst_bytes_(platform.integer("at.burst_bytes")),
        most_outstanding_(platform.integer("at.outstanding")),
        bursts_(probe.counter("memory.bursts")),
        requester_(
            outside, end_response(platform),
            [this](tlm::tlm_generic_payload& /*payload*/) { issue(); },
            [this](tlm::tlm_generic_payload& payload) {
              retire(static_cast<BurstPayload&>(payload));
            }) {
    outside.bind(*this);
  }

 private:
  struct Active {
    Transfer* transfer;
    std::int64_t outstanding = 0;
    std::int64_t bursts_in_turn = 0;

    bool over() const { return outstanding == 0 && !transfer->has_more(); }
  };

  void carry(Transfer& transfer, sc_core::sc_time& delay) override {
    wait(delay);
    delay = sc_core::SC_ZERO_TIME;
    // A newcomer goes first, so that an instruction fetch does not wait for a whole turn.
    Active active{&transfer};
    active_.push_front(&active);
    issue();
    while (!active.over()) wait(one_is_over_);
    active_.erase(std::find(active_.begin(), active_.end(), &active));
  }

  // Transfers take turns of many bursts: burst by burst they would close each other's DRAM rows.
  void issue() {
    if (!requester_.can_send_at_once() || outstanding_ == most_outstanding_) return;
    const auto next = std::find_if(active_.begin(), active_.end(),
                                   [](const Active* each) { return each->transfer->has_more(); });
    if (next == active_.end()) return;
    Active& active = **next;
    if (++active.bursts_in_turn == most_outstanding_) {
      active.bursts_in_turn = 0;
      std::rotate(next, next + 1, active_.end());
    }
    ++active.outstanding;
    ++outstanding_;
    ++bursts_;
    TileBursts& tile = active.transfer->bursts;
    requester_.send(pool_.prepare(tile, tile.take_aligned(burst_bytes_)));
  }

  void retire(BurstPayload& payload) {
    Active& active = **std::find_if(active_.begin(), active_.end(), [&](const Active* each) {
      return &each->transfer->bursts == payload.tile;
    });
    active.transfer->note(PayloadPool::finish(payload));
    --active.outstanding;
    --outstanding_;
    // After a cancellation that can also be one which has nothing outstanding.
    if (std::any_of(active_.begin(), active_.end(),
                    [](const Active* each) { return each->over(); }))
      one_is_over_.notify();
    issue();
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    return requester_.nb_transport_bw(payload, phase, delay);
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  std::int64_t burst_bytes_;
  std::int64_t most_outstanding_;
  std::int64_t& bursts_;
  PayloadPool pool_;
  Requester requester_;
  std::deque<Active*> active_;  // in the order of their turns
  std::int64_t outstanding_ = 0;
  sc_core::sc_event one_is_over_;
};

}  // namespace

std::unique_ptr<Converter> make_at_converter(const Parameters& platform, Probe& probe) {
  return std::make_unique<AtConverter>("at", platform, probe);
}

}  // namespace vp_npu
