// One bus whose width the active transfers share. Its time overlaps the memory's.
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/transfer_formulas.hpp"
#include "models/common/blocking_target.hpp"
#include "models/common/forecast.hpp"
#include "models/common/tile.hpp"
#include "models/interconnect/interconnect.hpp"
#include "models/interconnect/interconnect_models.hpp"

namespace vp_npu {
namespace {

class SharedBusInterconnect final : public Interconnect {
 public:
  SharedBusInterconnect(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Interconnect(name, context),
        clock_(context.clock),
        round_trip_cycles_(static_cast<double>(bus_round_trip_cycles(context.parameters))),
        cycles_per_byte_(1 / bus_bytes_per_cycle(context.parameters)) {}

 private:
  void carry(tlm::tlm_generic_payload& payload, double bytes, sc_core::sc_time& delay) override {
    const auto* tile = payload.get_extension<TileExtension>();
    if (tile != nullptr && tile->forecast != nullptr)
      return pass_on(payload, bytes, delay, *tile->forecast);
    carry_and_wait(payload, bytes, delay);
  }

  [[gnu::noinline]] void carry_and_wait(tlm::tlm_generic_payload& payload, double bytes,
                                        sc_core::sc_time& delay) {
    Forecast forecast(clock_);
    pass_on(payload, bytes, delay, forecast);
    if (!payload.is_response_error()) forecast.sleep(delay);
  }

  void pass_on(tlm::tlm_generic_payload& payload, double bytes, sc_core::sc_time& delay,
               Forecast& forecast) {
    // Both ways are charged on the way in, so that the memory's one wait covers them.
    delay += clock_.cycles(round_trip_cycles_);
    const double now_ns = clock_.to_ns(clock_.now());
    Forecast::Leg& leg = forecast.add_leg(server_, now_ns, now_ns + clock_.to_ns(delay),
                                          clock_.to_ns(clock_.cycles(bytes * cycles_per_byte_)));
    memory_target_.b_transport(memory, payload, delay);
    if (payload.is_response_error()) leg.claim.withdraw();
  }

  const Clock& clock_;
  double round_trip_cycles_;
  double cycles_per_byte_;
  SharedServer server_;
  BlockingTarget memory_target_;
};

}  // namespace

Implementation shared_bus_interconnect() {
  return implement<SharedBusInterconnect>(describe_shared_bus_interconnect());
}

}  // namespace vp_npu
