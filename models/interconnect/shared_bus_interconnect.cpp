// One bus whose width the active transfers share. Its time overlaps the memory's.
#include "models/common/shared_server.hpp"
#include "models/common/shared_time.hpp"
#include "models/interconnect/interconnect.hpp"
#include "models/interconnect/interconnect_models.hpp"

namespace vp_npu {
namespace {

Cycles round_trip_cycles(const Parameters& parameters) {
  return 2 * parameters.integer("latency_cycles");
}

double bytes_per_cycle(const Parameters& parameters) {
  return static_cast<double>(parameters.integer("bytes_per_cycle"));
}

class SharedBusInterconnect final : public Interconnect {
 public:
  SharedBusInterconnect(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Interconnect(name, context),
        clock_(context.clock),
        round_trip_cycles_(static_cast<double>(round_trip_cycles(context.parameters))),
        cycles_per_byte_(1 / bytes_per_cycle(context.parameters)) {}

 private:
  void carry(tlm::tlm_generic_payload& payload, double bytes, sc_core::sc_time& delay) override {
    // Both ways are charged on the way in, so that the memory's one wait covers them.
    delay += clock_.cycles(round_trip_cycles_);
    const double now_ns = to_ns(clock_, sc_core::sc_time_stamp());
    SharedServer::Claim claim(server_, now_ns, now_ns + to_ns(clock_, delay),
                              to_ns(clock_, clock_.cycles(bytes * cycles_per_byte_)));
    memory->b_transport(payload, delay);
    if (payload.is_response_error()) {
      claim.withdraw();
      return;
    }
    const auto end_ns = [&] { return claim.end_ns(); };
    sleep_until(clock_, end_ns, delay);
  }

  const Clock& clock_;
  double round_trip_cycles_;
  double cycles_per_byte_;
  SharedServer server_;
};

void describe_costs(const Parameters& parameters, CostModel& costs) {
  costs.interconnect_latency_cycles = round_trip_cycles(parameters);
  costs.interconnect_bytes_per_cycle = bytes_per_cycle(parameters);
}

}  // namespace

Implementation shared_bus_interconnect() {
  return implement<SharedBusInterconnect>(
      "shared_bus", "one bus whose width is shared among transfers",
      {Parameter::integer("latency_cycles", 8, 0, 100000, "each way"),
       Parameter::integer("bytes_per_cycle", 256, 1, 65536, "reads and writes together")},
      describe_costs);
}

}  // namespace vp_npu
