// Which banks a region's words lie in.
#pragma once

#include <cstdint>
#include <vector>

#include "models/arch/memo.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

// Word w, which holds the bytes from w * word_bytes on, is in bank w / interleave_words % banks.
struct BankLayout {
  std::int64_t banks;
  std::int64_t word_bytes;
  std::int64_t ports;
  std::int64_t interleave_words;
  std::int64_t queue_words;  // how far an operand's requests run ahead of its oldest unserved one
};

// One pass over a region.
struct BankUse {
  std::vector<double> words;  // per bank
  // With the SRAM to itself. A region can be spread evenly over the banks, and yet be slow because
  // it stays in each for longer than its queue reaches.
  double cycles_alone;
};

class BankMap {
 public:
  explicit BankMap(const BankLayout& layout);

  // Remembers a bounded number of regions. The result is valid until the next call.
  const BankUse& use_of(const Region& region);

 private:
  // Regions with the same shape and the same offset into the cycle of banks are alike.
  struct Pattern {
    std::int64_t offset = -1;
    Shape shape;

    bool operator==(const Pattern& other) const {
      return offset == other.offset && shape == other.shape;
    }
  };
  struct Known {
    Pattern pattern;
    BankUse use;
  };

  std::vector<double> count_words(const Pattern& pattern) const;
  void add_run(std::int64_t start, std::int64_t bytes, std::int64_t times,
               std::vector<double>& words) const;
  double cycles_per_word(const Pattern& pattern) const;

  BankLayout layout_;
  std::int64_t period_bytes_;
  Memo<Known, 8192> known_;  // far more than a stream's inner loops use
};

}  // namespace vp_npu
