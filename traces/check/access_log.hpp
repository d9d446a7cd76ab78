// The regions that one actor has read, or has written, in one memory.
#pragma once

#include <list>
#include <optional>
#include <unordered_map>

#include "traces/check/actor.hpp"
#include "traces/check/byte_set.hpp"

namespace vp_npu {

// Regions stay whole, so a tile costs the same however many rows it has. Only the last action on
// each is kept: whatever is ordered after it is also ordered after the earlier ones.
class AccessLog {
 public:
  // Beyond this many regions, the one that was used longest ago is forgotten.
  static constexpr std::size_t kCapacity = 1 << 16;

  struct Overlap {
    Action action;
    ByteRange bytes;
  };

  // Actions come in the order of their sequence. Returns whether the region is new to the log.
  bool record(const Region& region, const Action& action);

  // The last action with a sequence above `sequence` that touched a byte of `region`.
  std::optional<Overlap> find_after(std::uint64_t sequence, const Region& region) const;

 private:
  struct Entry {
    Region region;
    Action action;
  };

  struct Hash {
    std::size_t operator()(const Region& region) const;
  };

  struct Equal {
    bool operator()(const Region& a, const Region& b) const {
      return a.address == b.address && a.shape == b.shape;
    }
  };

  std::list<Entry> entries_;  // newest first
  std::unordered_map<Region, std::list<Entry>::iterator, Hash, Equal> by_region_;
  ByteSet hulls_;  // spares a long search to actors that work elsewhere and never wait for this one
};

}  // namespace vp_npu
