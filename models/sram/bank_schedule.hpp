// The bandwidth that running commands leave in each bank, from now on.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "models/arch/units.hpp"

namespace vp_npu {

// Rounds a booked time up to a whole cycle, but not for the rounding of simulated time.
inline Cycles whole_cycles(double booked) {
  constexpr double kAlmostOne = 0.95;
  return static_cast<Cycles>(booked + kAlmostOne);
}

// The oldest command goes first, so a later one never moves an end that has been promised. A
// command advances through all its banks in step, as fast as its engine and its fullest bank allow.
// Times are in cycles.
class BankSchedule {
 public:
  BankSchedule(std::size_t banks, double words_per_cycle);
  BankSchedule(const BankSchedule&) = delete;
  BankSchedule& operator=(const BankSchedule&) = delete;

  // The size of `words`, with zeros after the last bank. Whole groups make for vector instructions.
  static std::size_t padded(std::size_t banks) { return (banks + kGroup - 1) / kGroup * kGroup; }

  // Books `words` of each bank, over at least `shortest` cycles, and gives the time that they take.
  // `now` never decreases, and `shortest` is positive. No bank has more than `most_words`.
  double book(double now, double shortest, const std::vector<double>& words, double most_words);

 private:
  static constexpr std::size_t kGroup = 8;

  // From the end of the one before. Each running command ends one, and the last is endless.
  struct Interval {
    double end;
    Interval* next;
    double least_free;  // no bank has less, which mostly spares a look at each
    std::vector<double> free_words_per_cycle;  // may be just below 0 for none
  };

  static double limit_speed(double speed, const std::vector<double>& words,
                            const Interval& interval);
  void add_spare();

  std::deque<Interval> intervals_;  // in no order
  Interval* first_;
  Interval* spare_ = nullptr;  // past ones, kept so that booking does not allocate
};

}  // namespace vp_npu
