// An LPDDR controller with channels, banks and refresh.
#include <algorithm>
#include <memory>

#include "models/common/shared_server.hpp"
#include "models/common/shared_time.hpp"
#include "models/dram/dram.hpp"
#include "models/dram/dram_models.hpp"
#include "models/dram/timing/refresh_schedule.hpp"
#include "models/dram/timing/transfer_timer.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

class LpddrDram final : public Dram {
 public:
  LpddrDram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Dram(name, context),
        clock_(context.clock),
        refresh_(dram_config(context.parameters)),
        timer_(dram_config(context.parameters)),
        bursts_(context.probe.counter("dram.bursts")),
        activates_(context.probe.counter("dram.activates")),
        row_hits_(context.probe.counter("dram.row_hits")) {}

 private:
  // The timer and the server count working time, which stands still during a refresh.
  void take_time(Direction direction, const Region& region, sc_core::sc_time& delay) override {
    const sc_core::sc_time& now = sc_core::sc_time_stamp();
    const double now_ns = refresh_.to_working_ns(to_ns(clock_, now));
    const double start_ns = refresh_.to_working_ns(to_ns(clock_, now + delay));

    const TransferCost cost = timer_.charge(direction, region, now_ns);
    bursts_ += cost.bursts;
    activates_ += cost.activates;
    row_hits_ += cost.bursts - cost.activates;

    const SharedServer::Claim claim(server_, now_ns, start_ns, cost.service_ns);
    const auto end_ns = [&] {
      return refresh_.to_absolute_ns(std::max(claim.end_ns(), start_ns + cost.busy_ns) +
                                     cost.latency_ns);
    };
    sleep_until(clock_, end_ns, delay);
  }

  const Clock& clock_;
  RefreshSchedule refresh_;
  TransferTimer timer_;
  SharedServer server_;
  std::int64_t& bursts_;
  std::int64_t& activates_;
  std::int64_t& row_hits_;
};

// The tiling search asks about thousands of shapes, so its walks are shorter than the simulation's.
constexpr std::int64_t kEstimateGranulesPerChannel = 64;

void describe_costs(const Parameters& parameters, CostModel& costs) {
  const DramConfig config = dram_config(parameters);
  costs.dram_latency_ns = config.closed_bank_latency_ns(Direction::kRead);
  costs.dram_busy_ns = [walks =
                            std::make_shared<RememberedWalks>(config, kEstimateGranulesPerChannel),
                        working_share = RefreshSchedule(config).working_share()](
                           Direction direction, const Shape& shape) {
    return shape.empty() ? 0 : walks->cost(direction, {0, shape}).busy_ns / working_share;
  };
}

}  // namespace

Implementation lpddr_dram() {
  return implement<LpddrDram>(
      "banked", "LPDDR channels with banks, open rows, turnaround and refresh",
      {Parameter::flag("bank_hash", true, "XOR high address bits into the channel and the bank"),
       Parameter::choice("refresh", {"all_bank", "per_bank"}, "what one refresh command blocks")},
      describe_costs);
}

}  // namespace vp_npu
