#include "models/sram/bank_schedule.hpp"

#include <algorithm>
#include <limits>

namespace vp_npu {

BankSchedule::BankSchedule(std::size_t banks, double words_per_cycle)
    : intervals_{
          {std::numeric_limits<double>::infinity(), std::vector<double>(banks, words_per_cycle)}} {}

double BankSchedule::book(double now, double shortest, const std::vector<double>& words) {
  while (intervals_.front().end <= now)
    spare_.splice(spare_.begin(), intervals_, intervals_.begin());
  const double top_speed = 1 / shortest;  // speeds are in commands per cycle
  double left = 1;
  double time = now;
  for (auto interval = intervals_.begin();; ++interval) {
    double speed = top_speed;
    for (std::size_t bank = 0; bank < words.size(); ++bank) {
      const double free = interval->free_words_per_cycle[bank];
      if (speed * words[bank] > free) speed = free / words[bank];
    }
    const double progress = speed * (interval->end - time);
    const bool finishes = progress >= left;
    if (finishes) interval = split(interval, time + left / speed);
    for (std::size_t bank = 0; bank < words.size(); ++bank) {
      double& free = interval->free_words_per_cycle[bank];
      free = std::max(free - speed * words[bank], 0.0);
    }
    time = interval->end;
    if (finishes) return time - now;
    left -= progress;
  }
}

BankSchedule::Intervals::iterator BankSchedule::split(Intervals::iterator interval, double time) {
  if (time >= interval->end) return interval;
  if (spare_.empty()) spare_.emplace_back();
  const auto before = spare_.begin();
  before->end = time;
  before->free_words_per_cycle = interval->free_words_per_cycle;
  intervals_.splice(interval, spare_, before);
  return before;
}

}  // namespace vp_npu
