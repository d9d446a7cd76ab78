#include "models/sram/bank_map.hpp"

#include <algorithm>
#include <numeric>

namespace vp_npu {
namespace {

// Far more than a stream's inner loops use, and at most a few megabytes.
constexpr std::size_t kMostPatterns = 8192;

// Calls `visit(offset, times)` for each distinct value of i * pitch % period, for i below `count`.
template <class Visit>
void for_each_offset(std::int64_t count, std::int64_t pitch, std::int64_t period, Visit&& visit) {
  const std::int64_t distinct = period / std::gcd(pitch, period);
  for (std::int64_t i = 0; i < std::min(count, distinct); ++i) {
    visit(i * pitch % period, ceil_div(count - i, distinct));
  }
}

}  // namespace

BankMap::BankMap(std::int64_t banks, std::int64_t word_bytes, std::int64_t interleave_words)
    : banks_(banks),
      word_bytes_(word_bytes),
      interleave_words_(interleave_words),
      period_bytes_(banks * interleave_words * word_bytes) {}

const std::vector<double>& BankMap::words_of(const Region& region) {
  const Pattern pattern{static_cast<std::int64_t>(region.address) % period_bytes_, region.shape};
  const auto found = remembered_.find(pattern);
  if (found != remembered_.end()) return found->second;
  if (remembered_.size() == kMostPatterns) remembered_.clear();
  return remembered_.emplace(pattern, count_words(pattern)).first->second;
}

std::size_t BankMap::PatternHash::operator()(const Pattern& pattern) const {
  const Shape& shape = pattern.shape;
  std::size_t hash = pattern.offset;
  for (const std::int64_t field :
       {shape.run_bytes, shape.rows, shape.row_pitch, shape.planes, shape.plane_pitch}) {
    hash = hash * 1000003 + field;
  }
  return hash;
}

std::vector<double> BankMap::count_words(const Pattern& pattern) const {
  const Shape& shape = pattern.shape;
  std::vector<double> words(banks_);
  const auto add_plane = [&](std::int64_t plane_offset, std::int64_t planes) {
    for_each_offset(
        shape.rows, shape.row_pitch, period_bytes_, [&](std::int64_t offset, std::int64_t rows) {
          add_run(pattern.offset + plane_offset + offset, shape.run_bytes, planes * rows, words);
        });
  };
  for_each_offset(shape.planes, shape.plane_pitch, period_bytes_, add_plane);
  return words;
}

void BankMap::add_run(std::int64_t start, std::int64_t bytes, std::int64_t times,
                      std::vector<double>& words) const {
  const std::int64_t period_words = banks_ * interleave_words_;
  const std::int64_t first = start / word_bytes_;
  const std::int64_t end = ceil_div(start + bytes, word_bytes_);
  const std::int64_t from_periods = (end / period_words - first / period_words) * interleave_words_;
  for (std::int64_t bank = 0; bank < banks_; ++bank) {
    // The bank's words between the start of a word's period and that word.
    const auto before = [&](std::int64_t word) {
      return std::clamp<std::int64_t>(word % period_words - bank * interleave_words_, 0,
                                      interleave_words_);
    };
    words[bank] += static_cast<double>((from_periods + before(end) - before(first)) * times);
  }
}

}  // namespace vp_npu
