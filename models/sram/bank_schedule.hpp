// The bandwidth that running commands leave in each bank, from now on.
#pragma once

#include <cstddef>
#include <list>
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

  // Books `words` of each bank, over at least `shortest` cycles, and gives the time that they take.
  // `now` never decreases, and `shortest` is positive.
  double book(double now, double shortest, const std::vector<double>& words);

 private:
  // From the end of the one before. Each running command ends one, and the last is endless.
  struct Interval {
    double end;
    std::vector<double> free_words_per_cycle;
  };
  using Intervals = std::list<Interval>;

  // Gives the part of `interval` before `time`.
  Intervals::iterator split(Intervals::iterator interval, double time);

  Intervals intervals_;
  Intervals spare_;  // past ones, kept so that booking does not allocate
};

}  // namespace vp_npu
