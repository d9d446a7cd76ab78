// An SRAM of interleaved banks. Strides that favour some banks, partly used words and other engines
// all slow a command down.
#include <algorithm>

#include "models/arch/builtin/descriptions.hpp"
#include "models/common/clock.hpp"
#include "models/sram/bank_map.hpp"
#include "models/sram/bank_schedule.hpp"
#include "models/sram/sram.hpp"
#include "models/sram/sram_bandwidth.hpp"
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
        words_(context.parameters.integer("banks")),
        map_(layout_of(context.parameters)),
        schedule_(words_.size(), context.parameters.integer("ports")) {}

 private:
  SramTiming serve(const SramClaim& claim) override {
    if (claim.bytes == 0) return {claim.engine_cycles, 0};
    const Cycles conflict_free = conflict_free_cycles(claim, bytes_per_cycle_);
    auto shortest = static_cast<double>(conflict_free);
    std::fill(words_.begin(), words_.end(), 0);
    for (const Access& access : *claim.footprint) {
      if (access.space != Space::kLocal) continue;
      const BankUse& use = map_.use_of(access.region);
      const auto passes = static_cast<double>(access.passes);
      shortest = std::max(shortest, use.cycles_alone * passes);
      for (std::size_t bank = 0; bank < words_.size(); ++bank)
        words_[bank] += use.words[bank] * passes;
    }
    const double booked = schedule_.book(clock_.now_cycles(), shortest, words_);
    const Cycles cycles = std::max(conflict_free, whole_cycles(booked));
    return {cycles, cycles - conflict_free};
  }

  const Clock& clock_;
  std::int64_t bytes_per_cycle_;
  std::vector<double> words_;  // per bank, of the claim being served
  BankMap map_;
  BankSchedule schedule_;
};

}  // namespace

Implementation banked_sram() {
  return implement<BankedSram>(describe_banked_sram());
}

}  // namespace vp_npu
