// Which banks a region's words lie in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/arch/region.hpp"

namespace vp_npu {

// Word w, which holds the bytes from w * word_bytes on, is in bank w / interleave_words % banks.
class BankMap {
 public:
  BankMap(std::int64_t banks, std::int64_t word_bytes, std::int64_t interleave_words);

  // Per bank, the words that the region's runs touch. Valid until the next call.
  const std::vector<double>& words_of(const Region& region);

 private:
  // Regions with the same shape and the same offset into the cycle of banks are alike.
  struct Pattern {
    std::int64_t offset;
    Shape shape;

    bool operator==(const Pattern& other) const {
      return offset == other.offset && shape == other.shape;
    }
  };
  struct PatternHash {
    std::size_t operator()(const Pattern& pattern) const;
  };

  std::vector<double> count_words(const Pattern& pattern) const;
  void add_run(std::int64_t start, std::int64_t bytes, std::int64_t times,
               std::vector<double>& words) const;

  std::int64_t banks_;
  std::int64_t word_bytes_;
  std::int64_t interleave_words_;
  std::int64_t period_bytes_;
  std::unordered_map<Pattern, std::vector<double>, PatternHash> remembered_;
};

}  // namespace vp_npu
