#include "traces/check/access_log.hpp"

namespace vp_npu {

std::size_t AccessLog::Hash::operator()(const Region& region) const {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  const Shape& shape = region.shape;
  std::uint64_t hash = region.address;
  for (const std::int64_t part : {shape.run_bytes, shape.rows, shape.row_pitch, shape.planes}) {
    hash = hash * kOddMultiplier + part;
  }
  return hash;
}

bool AccessLog::record(const Region& region, const Action& action) {
  const auto [place, is_new] = by_region_.try_emplace(region);
  if (!is_new) {
    place->second->action = action;
    entries_.splice(entries_.begin(), entries_, place->second);
    return false;
  }
  place->second = entries_.insert(entries_.begin(), {region, action});
  hulls_.insert(hull_of(region));
  if (entries_.size() > kCapacity) {
    by_region_.erase(entries_.back().region);
    entries_.pop_back();
  }
  return true;
}

std::optional<AccessLog::Overlap> AccessLog::find_after(std::uint64_t sequence,
                                                        const Region& region) const {
  if (entries_.empty() || entries_.front().action.sequence <= sequence) return std::nullopt;
  if (!hulls_.intersects(hull_of(region))) return std::nullopt;
  for (const Entry& entry : entries_) {
    if (entry.action.sequence <= sequence) break;
    if (const auto bytes = find_shared_bytes(entry.region, region)) {
      return Overlap{entry.action, *bytes};
    }
  }
  return std::nullopt;
}

}  // namespace vp_npu
