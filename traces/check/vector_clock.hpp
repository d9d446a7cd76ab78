#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "traces/check/actor.hpp"

namespace vp_npu {

// For each actor, the sequence of its last action that is certain to be over, whatever the timing.
class VectorClock {
 public:
  std::uint64_t operator[](Actor actor) const {
    return actor < sequences_.size() ? sequences_[actor] : 0;
  }

  void advance(Actor actor, std::uint64_t sequence) {
    if (actor >= sequences_.size()) sequences_.resize(actor + 1);
    sequences_[actor] = std::max(sequences_[actor], sequence);
  }

  void join(const VectorClock& other) {
    if (other.sequences_.size() > sequences_.size()) sequences_.resize(other.sequences_.size());
    for (Actor actor = 0; actor < other.sequences_.size(); ++actor)
      sequences_[actor] = std::max(sequences_[actor], other.sequences_[actor]);
  }

 private:
  std::vector<std::uint64_t> sequences_;
};

}  // namespace vp_npu
