#include "models/sram/bank_schedule.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace vp_npu {

BankSchedule::BankSchedule(std::size_t banks, double words_per_cycle)
    : intervals_{{std::numeric_limits<double>::infinity(), nullptr, words_per_cycle,
                  std::vector<double>(padded(banks), words_per_cycle)}},
      first_(&intervals_.front()) {}

[[gnu::noinline]] void BankSchedule::add_spare() {
  spare_ = &intervals_.emplace_back(*first_);
  spare_->next = nullptr;
}

double BankSchedule::limit_speed(double speed, const std::vector<double>& words,
                                 const Interval& interval) {
  for (std::size_t bank = 0; bank < words.size(); ++bank) {
    const double free = std::max(interval.free_words_per_cycle[bank], 0.0);
    if (speed * words[bank] > free) speed = free / words[bank];
  }
  return speed;
}

double BankSchedule::book(double now, double shortest, const std::vector<double>& words,
                          double most_words) {
  while (first_->end <= now) {
    Interval* past = std::exchange(first_, first_->next);
    past->next = std::exchange(spare_, past);
  }
  const double top_speed = 1 / shortest;  // speeds are in commands per cycle
  double left = 1;
  double time = now;
  for (Interval** place = &first_;; place = &(*place)->next) {
    Interval& whole = **place;
    const double speed = top_speed * most_words > whole.least_free
                             ? limit_speed(top_speed, words, whole)
                             : top_speed;
    const double progress = speed * (whole.end - time);
    const bool finishes = progress >= left;
    time = finishes ? std::min(time + left / speed, whole.end) : whole.end;
    if (time < whole.end) {
      if (spare_ == nullptr) add_spare();
      Interval& before = *std::exchange(spare_, spare_->next);
      before.end = time;
      before.next = std::exchange(*place, &before);
    }
    Interval& booked = **place;
    booked.least_free = whole.least_free - speed * most_words;
    const double* free = whole.free_words_per_cycle.data();
    double* rest = booked.free_words_per_cycle.data();
    for (auto word = words.begin(); word != words.end(); word += kGroup, free += kGroup) {
      std::array<double, kGroup> group;
      for (std::size_t bank = 0; bank < kGroup; ++bank)
        group[bank] = free[bank] - speed * word[bank];
      for (const double value : group) *rest++ = value;
    }
    if (finishes) return time - now;
    left -= progress;
  }
}

}  // namespace vp_npu
