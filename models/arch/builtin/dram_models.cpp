// The DRAMs.
#include <memory>

#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/dram_device.hpp"
#include "models/dram/timing/refresh_schedule.hpp"
#include "models/dram/timing/remembered_walks.hpp"

namespace vp_npu {
namespace {

// The tiling search asks about thousands of shapes, so its walks are shorter than the simulation's.
constexpr std::int64_t kEstimateGranulesPerChannel = 64;

void describe_lpddr_costs(const Parameters& parameters, CostModel& costs) {
  const DramConfig config = dram_config(parameters);
  costs.dram_latency_ns = config.closed_bank_latency_ns(Direction::kRead);
  const auto walks = std::make_shared<RememberedWalks>(config, kEstimateGranulesPerChannel);
  costs.dram_busy_ns = [walks, working_share = RefreshSchedule(config).working_share()](
                           Direction direction, const Shape& shape) {
    return shape.empty() ? 0 : walks->cost(direction, {0, shape}).busy_ns / working_share;
  };
  costs.dram_activates = [walks](Direction direction, const Shape& shape) {
    return shape.empty() ? 0 : static_cast<double>(walks->cost(direction, {0, shape}).activates);
  };
}

void describe_fixed_costs(const Parameters& parameters, CostModel& costs) {
  costs.dram_latency_ns = parameters.real("latency_ns");
  costs.dram_activates = nullptr;  // it has no rows
  costs.dram_busy_ns = [gbps = peak_gbps(parameters)](Direction, const Shape& shape) {
    return static_cast<double>(shape.bytes()) / gbps;
  };
}

}  // namespace

ModelDeclaration describe_lpddr_dram() {
  return {
      {Role::kDram,
       "banked",
       "LPDDR channels with banks, open rows, turnaround and refresh",
       {Parameter::choice("address_mapping",
                          {"row_bank_column", "row_column_bank", "bank_row_column"},
                          "an address's fields within a channel, from the high end"),
        Parameter::flag("bank_hash", true, "XOR high address bits into the channel and the bank"),
        Parameter::choice("refresh", {"all_bank", "per_bank"}, "what one refresh command blocks")}},
      describe_lpddr_costs};
}

ModelDeclaration describe_fixed_latency_dram() {
  return {
      {Role::kDram,
       "fixed",
       "a fixed latency, and the peak bandwidth shared among transfers",
       {Parameter::real("latency_ns", 40, 0, 1e6, "added to each transfer's time on the bus"),
        Parameter::flag("dmi", false, "grant DMI, which bypasses the latency and the bandwidth")}},
      describe_fixed_costs};
}

}  // namespace vp_npu
