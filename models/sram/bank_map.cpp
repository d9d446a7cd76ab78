#include "models/sram/bank_map.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace vp_npu {
namespace {

// Strides repeat, so the start of a region stands for all of it.
constexpr std::int64_t kSampleWords = 2048;

// Calls `visit(offset, times)` for each distinct value of i * pitch % period, for i below `count`.
template <class Visit>
void for_each_offset(std::int64_t count, std::int64_t pitch, std::int64_t period, Visit&& visit) {
  const std::int64_t distinct = period / std::gcd(pitch, period);
  for (std::int64_t i = 0; i < std::min(count, distinct); ++i) {
    visit(i * pitch % period, ceil_div(count - i, distinct));
  }
}

}  // namespace

BankMap::BankMap(const BankLayout& layout)
    : layout_(layout), period_bytes_(layout.banks * layout.interleave_words * layout.word_bytes) {}

const BankUse& BankMap::use_of(const Region& region) {
  const Shape& shape = region.shape;
  const Pattern pattern{static_cast<std::int64_t>(region.address) % period_bytes_, shape};
  Known& known = known_[hash_of(pattern.offset, shape.run_bytes, shape.rows, shape.row_pitch,
                                shape.planes, shape.plane_pitch)];
  if (known.pattern == pattern) return known.use;
  std::vector<double> words = count_words(pattern);
  const double cycles = std::accumulate(words.begin(), words.end(), 0.0) * cycles_per_word(pattern);
  known = {pattern, {std::move(words), cycles}};
  return known.use;
}

std::vector<double> BankMap::count_words(const Pattern& pattern) const {
  const Shape& shape = pattern.shape;
  std::vector<double> words(layout_.banks);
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
  const std::int64_t period_words = layout_.banks * layout_.interleave_words;
  const std::int64_t first = start / layout_.word_bytes;
  const std::int64_t end = ceil_div(start + bytes, layout_.word_bytes);
  const std::int64_t from_periods =
      (end / period_words - first / period_words) * layout_.interleave_words;
  for (std::int64_t bank = 0; bank < layout_.banks; ++bank) {
    // The bank's words between the start of a word's period and that word.
    const auto before = [&](std::int64_t word) {
      return std::clamp<std::int64_t>(word % period_words - bank * layout_.interleave_words, 0,
                                      layout_.interleave_words);
    };
    words[bank] += static_cast<double>((from_periods + before(end) - before(first)) * times);
  }
}

double BankMap::cycles_per_word(const Pattern& pattern) const {
  const Shape& shape = pattern.shape;
  // Times count a bank's turns, of which a cycle has one per port.
  std::vector<std::int64_t> bank_free(layout_.banks);
  std::vector<std::int64_t> place_free(layout_.queue_words);
  std::int64_t end = 0;
  std::int64_t words = 0;
  for (std::int64_t run = 0; run < shape.rows * shape.planes && words < kSampleWords; ++run) {
    const std::int64_t start =
        pattern.offset + run / shape.rows * shape.plane_pitch + run % shape.rows * shape.row_pitch;
    const std::int64_t last = (start + shape.run_bytes - 1) / layout_.word_bytes;
    for (auto word = start / layout_.word_bytes; word <= last && words < kSampleWords; ++word) {
      std::int64_t& bank = bank_free[word / layout_.interleave_words % layout_.banks];
      std::int64_t& place = place_free[words++ % layout_.queue_words];
      bank = std::max(bank, place) + 1;
      end = std::max(end, bank);
      place = round_up(end, layout_.ports);  // words leave the queue in order, as a cycle ends
    }
  }
  return static_cast<double>(end) / (words * layout_.ports);
}

}  // namespace vp_npu
