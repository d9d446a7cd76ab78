// An SRAM of interleaved banks. Strides that favour some banks, partly used words and other engines
// all slow a command down.
#include <algorithm>

#include "models/common/clock.hpp"
#include "models/sram/bank_map.hpp"
#include "models/sram/bank_schedule.hpp"
#include "models/sram/sram.hpp"
#include "models/sram/sram_bandwidth.hpp"
#include "models/sram/sram_models.hpp"

namespace vp_npu {
namespace {

class BankedSram : public Sram {
 public:
  BankedSram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Sram(name, context),
        clock_(context.clock),
        bytes_per_cycle_(sram_bytes_per_cycle(context.parameters)),
        words_(context.parameters.integer("banks")),
        map_(context.parameters.integer("banks"),
             context.parameters.integer("bank_bytes_per_cycle"),
             context.parameters.integer("interleave_words")),
        schedule_(words_.size(), context.parameters.integer("ports")) {}

 private:
  SramTiming serve(const SramClaim& claim) override {
    if (claim.bytes == 0) return {claim.engine_cycles, 0};
    std::fill(words_.begin(), words_.end(), 0);
    for (const Access& access : *claim.footprint) {
      if (access.space != Space::kLocal) continue;
      const std::vector<double>& words = map_.words_of(access.region);
      const auto passes = static_cast<double>(access.passes);
      for (std::size_t bank = 0; bank < words_.size(); ++bank) words_[bank] += words[bank] * passes;
    }
    const Cycles shortest = conflict_free_cycles(claim, bytes_per_cycle_);
    const double booked =
        schedule_.book(clock_.to_cycles(sc_core::sc_time_stamp()), shortest, words_);
    // Up to a whole cycle, but not for the rounding of simulated time.
    constexpr double kAlmostOne = 0.95;
    const Cycles cycles = std::max(shortest, static_cast<Cycles>(booked + kAlmostOne));
    return {cycles, cycles - shortest};
  }

  const Clock& clock_;
  std::int64_t bytes_per_cycle_;
  std::vector<double> words_;  // per bank, of the claim being served
  BankMap map_;
  BankSchedule schedule_;
};

}  // namespace

Implementation banked_sram() {
  std::vector<Parameter> parameters = sram_bandwidth_parameters();
  parameters.push_back(Parameter::integer("interleave_words", 1, 1, 1 << 20,
                                          "consecutive words that lie in the same bank"));
  return implement<BankedSram>("banked", "interleaved banks that serve the oldest command first",
                               parameters, describe_sram_bandwidth);
}

}  // namespace vp_npu
