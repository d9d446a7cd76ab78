// A DRAM without structure: a latency, and the peak bandwidth shared among active transfers.
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/dram_device.hpp"
#include "models/common/shared_server.hpp"
#include "models/common/shared_time.hpp"
#include "models/dram/dram.hpp"
#include "models/dram/dram_models.hpp"

namespace vp_npu {
namespace {

class FixedLatencyDram final : public Dram {
 public:
  FixedLatencyDram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Dram(name, context),
        clock_(context.clock),
        latency_ns_(context.parameters.real("latency_ns")),
        ns_per_byte_(1 / peak_gbps(context.parameters)),
        grants_dmi_(context.parameters.flag("dmi")) {}

 private:
  void take_time(Direction /*direction*/, const Region& region, sc_core::sc_time& delay) override {
    const double now_ns = to_ns(clock_, sc_core::sc_time_stamp());
    const SharedServer::Claim claim(server_, now_ns, now_ns + to_ns(clock_, delay),
                                    static_cast<double>(region.shape.bytes()) * ns_per_byte_);
    const auto end_ns = [&] { return claim.end_ns() + latency_ns_; };
    sleep_until(clock_, end_ns, delay);
  }

  bool grants_dmi() const override { return grants_dmi_; }

  const Clock& clock_;
  double latency_ns_;
  double ns_per_byte_;
  bool grants_dmi_;
  SharedServer server_;
};

}  // namespace

Implementation fixed_latency_dram() {
  return implement<FixedLatencyDram>(describe_fixed_latency_dram());
}

}  // namespace vp_npu
