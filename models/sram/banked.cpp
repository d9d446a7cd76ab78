// An SRAM of interleaved banks. Strides that favour some banks, partly used words and other engines
// all slow a command down.
#include <algorithm>

#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/transfer_formulas.hpp"
#include "models/common/clock.hpp"
#include "models/sram/bank_map.hpp"
#include "models/sram/bank_schedule.hpp"
#include "models/sram/sram.hpp"
#include "models/sram/sram_models.hpp"

namespace vp_npu {
namespace {

BankLayout layout_of(const Parameters& parameters) {
  return {parameters.integer("banks"), parameters.integer("bank_bytes_per_cycle"),
          parameters.integer("ports"), parameters.integer("interleave_words"),
          parameters.integer("queue_words")};
}

class BankedSram : public Sram {
 public:
  BankedSram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Sram(name, context),
        clock_(context.clock),
        bytes_per_cycle_(sram_bytes_per_cycle(context.parameters)),
        banks_(context.parameters.integer("banks")),
        map_(layout_of(context.parameters)),
        schedule_(banks_, context.parameters.integer("ports")) {}

 private:
  SramTiming serve(const SramClaim& claim) override {
    if (claim.bytes == 0) return {claim.engine_cycles, 0};
    SramDemand& demand = claim.demand != nullptr ? *claim.demand : own_demand_;
    if (!demand.is_known) find_demand(claim, demand);
    const Cycles conflict_free = std::max(claim.engine_cycles, demand.cycles_at_peak);
    const double shortest = std::max(static_cast<double>(conflict_free), demand.cycles_alone);
    const double booked =
        schedule_.book(clock_.now_cycles(), shortest, demand.words, demand.most_words);
    const Cycles cycles = std::max(conflict_free, whole_cycles(booked));
    return {cycles, cycles - conflict_free};
  }

  [[gnu::noinline]] void find_demand(const SramClaim& claim, SramDemand& demand) {
    demand.cycles_at_peak = ceil_div(claim.bytes, bytes_per_cycle_);
    demand.cycles_alone = 0;
    demand.words.assign(BankSchedule::padded(banks_), 0);
    for (const Access& access : *claim.footprint) {
      if (access.space != Space::kLocal) continue;
      const BankUse& use = map_.use_of(access.region);
      const auto passes = static_cast<double>(access.passes);
      demand.cycles_alone = std::max(demand.cycles_alone, use.cycles_alone * passes);
      for (std::size_t bank = 0; bank < banks_; ++bank)
        demand.words[bank] += use.words[bank] * passes;
    }
    demand.most_words = *std::max_element(demand.words.begin(), demand.words.end());
  }

  const Clock& clock_;
  std::int64_t bytes_per_cycle_;
  std::size_t banks_;
  SramDemand own_demand_;  // for a claim that brings none
  BankMap map_;
  BankSchedule schedule_;
};

}  // namespace

Implementation banked_sram() {
  return implement<BankedSram>(describe_banked_sram());
}

}  // namespace vp_npu
