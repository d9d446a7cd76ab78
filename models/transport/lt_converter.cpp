// The `lt` transport: one b_transport after the other, running ahead within the global quantum.
#include <systemc>
#include <tlm_utils/tlm_quantumkeeper.h>

#include "models/arch/config/parameters.hpp"
#include "models/common/forecast.hpp"
#include "models/probe/probe.hpp"
#include "models/transport/converter.hpp"
#include "models/transport/dmi_grants.hpp"
#include "models/transport/payload_pool.hpp"

namespace vp_npu {
namespace {

class LtConverter final : public Converter, private tlm::tlm_bw_transport_if<> {
 public:
  LtConverter(const sc_core::sc_module_name& name, const Parameters& platform, const Clock& clock,
              Probe& probe)
      : Converter(name),
        clock_(clock),
        burst_bytes_(platform.integer("lt.burst_bytes")),
        wants_dmi_(platform.flag("lt.dmi")),
        dmi_bytes_per_cycle_(static_cast<double>(platform.integer("lt.dmi_bytes_per_cycle"))),
        bursts_(probe.counter("memory.bursts")),
        dmi_bytes_(probe.counter("memory.dmi_bytes")) {
    outside.bind(*this);
  }

 private:
  void carry(Transfer& transfer, sc_core::sc_time& delay) override {
    tlm_utils::tlm_quantumkeeper keeper;
    keeper.reset();
    keeper.set(delay);
    std::int64_t direct_bytes = 0;
    while (transfer.has_more()) {
      const Burst burst = transfer.bursts.take(burst_bytes_);
      if (copy_directly(transfer.bursts, burst)) {
        direct_bytes += burst.bytes;
        continue;
      }
      delay = keeper.get_local_time();
      transfer.note(send(transfer.bursts, burst, delay));
      keeper.set(delay);
      if (keeper.need_sync()) keeper.sync();
    }
    delay = keeper.get_local_time();
    if (direct_bytes > 0) charge_port(direct_bytes, delay);
  }

  bool copy_directly(const TileBursts& tile, const Burst& burst) const {
    std::uint8_t* bytes = grants_.find(tile.direction(), burst.address, burst.bytes);
    if (bytes == nullptr) return false;
    if (tile.direction() == Direction::kRead) {
      tile.deliver(burst, bytes);
    } else {
      tile.supply(burst, bytes);
    }
    return true;
  }

  tlm::tlm_response_status send(const TileBursts& tile, const Burst& burst,
                                sc_core::sc_time& delay) {
    BurstPayload& payload = pool_.prepare(tile, burst);
    outside->b_transport(payload, delay);
    ++bursts_;
    if (wants_dmi_ && payload.is_dmi_allowed()) ask_for_dmi(payload.get_command(), burst.address);
    return PayloadPool::finish(payload);
  }

  void ask_for_dmi(tlm::tlm_command command, Address address) {
    tlm::tlm_generic_payload request;
    request.set_command(command);
    request.set_address(address);
    tlm::tlm_dmi grant;
    if (outside->get_direct_mem_ptr(request, grant)) grants_.add(grant);
  }

  // The memory sees nothing of these bytes, so the port's width is all that limits them.
  void charge_port(std::int64_t bytes, sc_core::sc_time& delay) {
    dmi_bytes_ += bytes;
    const double now_ns = clock_.to_ns(clock_.now());
    Forecast forecast(clock_);
    forecast.add_leg(
        port_, now_ns, now_ns + clock_.to_ns(delay),
        clock_.to_ns(clock_.cycles(static_cast<double>(bytes) / dmi_bytes_per_cycle_)));
    forecast.sleep(delay);
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    grants_.invalidate(first, last);
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                     tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_ACCEPTED;  // nothing was sent that way
  }

  const Clock& clock_;
  std::int64_t burst_bytes_;
  bool wants_dmi_;
  double dmi_bytes_per_cycle_;
  std::int64_t& bursts_;
  std::int64_t& dmi_bytes_;
  PayloadPool pool_;
  DmiGrants grants_;
  SharedServer port_;
};

}  // namespace

std::unique_ptr<Converter> make_lt_converter(const Parameters& platform, const Clock& clock,
                                             Probe& probe) {
  return std::make_unique<LtConverter>("lt", platform, clock, probe);
}

}  // namespace vp_npu
