// A bounded table of results that cost more to work out than to look up.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace vp_npu {

// A sum of products, which the host can form side by side.
template <class... Values>
std::uint64_t hash_of(Values... values) {
  constexpr std::array<std::uint64_t, 10> kFactors{0x2545F491, 0x6C8E9CF5, 0x4F6CDD1D, 0x7FEB352D,
                                                   0x46CA68B3, 0x1B873593, 0x5BD1E995, 0x27D4EB2F,
                                                   0x61C88647, 0x165667B1};
  static_assert(sizeof...(values) <= kFactors.size());
  std::uint64_t hash = 0;
  std::size_t index = 0;
  ((hash += static_cast<std::uint64_t>(values) * kFactors[index++]), ...);
  return hash;
}

// Has one entry for each hash, and starts afresh when it is full. So an entry may be new, or left
// by another key: the caller keeps the key in it, and compares.
template <class Entry, std::size_t kMostEntries>
class Memo {
 public:
  // The reference stays valid, but a later call may give it out for another hash.
  Entry& operator[](std::uint64_t hash) {
    const Slot& slot = slot_of(hash);
    return slot.entry != nullptr ? *slot.entry : add(hash);
  }

 private:
  static constexpr int kFirstSlotBits = 8;

  struct Slot {
    std::uint64_t hash = 0;
    Entry* entry = nullptr;
  };

  // The slot that has the hash, or else the free one that it would take. Open addressing, because
  // std::unordered_map would divide on every look-up.
  Slot& slot_of(std::uint64_t hash) {
    std::size_t index = hash * 0x9E3779B97F4A7C15 >> shift_;  // Fibonacci hashing
    while (slots_[index].hash != hash && slots_[index].entry != nullptr)
      index = (index + 1) & (slots_.size() - 1);
    return slots_[index];
  }

  [[gnu::noinline]] Entry& add(std::uint64_t hash) {
    if (used_ == kMostEntries) {
      slots_.assign(slots_.size(), {});
      used_ = 0;
    } else if (4 * used_ == slots_.size()) {
      grow();
    }
    if (used_ == entries_.size()) entries_.emplace_back();
    return *(slot_of(hash) = {hash, &entries_[used_++]}).entry;
  }

  void grow() {
    --shift_;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.entry != nullptr) slot_of(slot.hash) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1 << kFirstSlotBits);
  int shift_ = 64 - kFirstSlotBits;
  std::deque<Entry> entries_;
  std::size_t used_ = 0;
};

}  // namespace vp_npu
