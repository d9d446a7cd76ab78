// A cycle-by-cycle SRAM, as the reference for the banked model.
//
// An engine asks for each operand's words in order and at an even pace, and stalls as a whole while
// one operand's queue is full. Each cycle, each port of each bank serves one word, of the oldest
// command that waits for it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "models/sram/bank_map.hpp"

namespace vp_npu::test {

struct SramUser {
  Cycles start;
  Cycles own_cycles;
  std::vector<Region> regions;
};

// The bank of each word, in order.
inline std::vector<std::int64_t> banks_of(const Region& region, const BankLayout& layout) {
  std::vector<std::int64_t> banks;
  for_each_run(region, [&](std::int64_t address, auto /*plane*/, auto /*row*/) {
    const std::int64_t last = (address + region.shape.run_bytes - 1) / layout.word_bytes;
    for (auto word = address / layout.word_bytes; word <= last; ++word) {
      banks.push_back(word / layout.interleave_words % layout.banks);
    }
  });
  return banks;
}

class ArbitratedEngine {
 public:
  ArbitratedEngine(const SramUser& user, const BankLayout& layout)
      : own_cycles_(user.own_cycles), queue_words_(layout.queue_words), waiting_(layout.banks) {
    for (const Region& region : user.regions) operands_.push_back({banks_of(region, layout)});
  }

  // One cycle. Takes what it uses from `free_ports`, which is per bank.
  void step(std::vector<std::int64_t>& free_ports) {
    if (!behind_ && progress_ < own_cycles_) ++progress_;
    behind_ = false;
    for (OperandStream& operand : operands_) ask(operand);
    for (std::size_t bank = 0; bank < waiting_.size(); ++bank) {
      for (; free_ports[bank] > 0 && !waiting_[bank].empty(); --free_ports[bank]) {
        *waiting_[bank].front() = kServed;
        waiting_[bank].pop_front();
      }
    }
    for (OperandStream& operand : operands_) {
      while (operand.retired < operand.asked && operand.banks[operand.retired] == kServed) {
        ++operand.retired;
      }
    }
  }

  bool finished() const {
    return std::all_of(operands_.begin(), operands_.end(), [](const OperandStream& operand) {
      return operand.retired == operand.words();
    });
  }

 private:
  static constexpr std::int64_t kServed = -1;

  struct OperandStream {
    std::vector<std::int64_t> banks;  // of its words; kServed once they are
    std::int64_t asked = 0;
    std::int64_t retired = 0;

    std::int64_t words() const { return static_cast<std::int64_t>(banks.size()); }
  };

  void ask(OperandStream& operand) {
    const std::int64_t due = operand.words() * progress_ / own_cycles_;
    for (; operand.asked < std::min(due, operand.retired + queue_words_); ++operand.asked) {
      std::int64_t& bank = operand.banks[operand.asked];
      waiting_[bank].push_back(&bank);
    }
    if (operand.asked < due) behind_ = true;
  }

  Cycles own_cycles_;
  std::int64_t queue_words_;
  Cycles progress_ = 0;
  bool behind_ = false;
  std::vector<OperandStream> operands_;
  std::vector<std::deque<std::int64_t*>> waiting_;  // per bank
};

// When each user ends. They come in the order of their starts.
inline std::vector<Cycles> arbiter_ends(const BankLayout& layout,
                                        const std::vector<SramUser>& users) {
  std::deque<ArbitratedEngine> engines;
  for (const SramUser& user : users) engines.emplace_back(user, layout);
  std::vector<Cycles> ends(users.size());
  for (Cycles cycle = 0; std::count(ends.begin(), ends.end(), 0) > 0; ++cycle) {
    std::vector<std::int64_t> free_ports(layout.banks, layout.ports);
    for (std::size_t i = 0; i < users.size(); ++i) {
      if (cycle < users[i].start || ends[i] != 0) continue;
      engines[i].step(free_ports);
      if (engines[i].finished()) ends[i] = cycle + 1;
    }
  }
  return ends;
}

}  // namespace vp_npu::test
