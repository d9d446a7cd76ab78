// An LPDDR controller with channels, banks and refresh.
#include <algorithm>

#include "models/arch/builtin/descriptions.hpp"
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
    const sc_core::sc_time& now = clock_.now();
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

}  // namespace

Implementation lpddr_dram() {
  return implement<LpddrDram>(describe_lpddr_dram());
}

}  // namespace vp_npu
