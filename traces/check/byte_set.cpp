#include "traces/check/byte_set.hpp"

#include <algorithm>
#include <numeric>

namespace vp_npu {
namespace {

// The first result that `find(run)` gives.
template <class Find>
std::optional<ByteRange> find_in_runs(const Region& region, Find&& find) {
  std::optional<ByteRange> found;
  for_each_run(region, [&](Address address, std::int64_t /*plane*/, std::int64_t /*row*/) {
    if (!found) found = find(ByteRange{address, address + region.shape.run_bytes});
  });
  return found;
}

// Of `count` pieces of `bytes` each, `pitch` apart from `base`: the first that ends after
// `address`, or `count` if none does.
std::int64_t first_ending_after(Address address, Address base, std::int64_t bytes,
                                std::int64_t pitch, std::int64_t count) {
  if (base + bytes > address) return 0;
  if (pitch == 0) return count;
  return static_cast<std::int64_t>(std::min<Address>((address - base - bytes) / pitch + 1, count));
}

std::optional<ByteRange> find_shared_bytes(ByteRange range, const Region& region) {
  const Shape& shape = region.shape;
  const std::int64_t plane_bytes = Shape{shape.run_bytes, shape.rows, shape.row_pitch}.extent();
  for (std::int64_t plane = first_ending_after(range.begin, region.address, plane_bytes,
                                               shape.plane_pitch, shape.planes);
       plane < shape.planes; ++plane) {
    const Address base = region.address + plane * shape.plane_pitch;
    if (base >= range.end) break;
    const std::int64_t row =
        first_ending_after(range.begin, base, shape.run_bytes, shape.row_pitch, shape.rows);
    const Address run = base + row * shape.row_pitch;
    if (run < range.end) {
      return ByteRange{std::max(run, range.begin), std::min(run + shape.run_bytes, range.end)};
    }
  }
  return std::nullopt;
}

// Tiles side by side in one matrix: modulo the common pitch, their runs keep apart.
bool in_separate_columns(const Region& a, const Region& b) {
  const Address period = std::gcd(std::gcd(a.shape.row_pitch, a.shape.plane_pitch),
                                  std::gcd(b.shape.row_pitch, b.shape.plane_pitch));
  if (period == 0) return false;
  const Address shift = (b.address % period + period - a.address % period) % period;
  return shift >= static_cast<Address>(a.shape.run_bytes) && shift + b.shape.run_bytes <= period;
}

}  // namespace

std::optional<ByteRange> find_shared_bytes(const Region& a, const Region& b) {
  if (hull_of(a).end <= b.address || hull_of(b).end <= a.address) return std::nullopt;
  if (a.shape.empty() || b.shape.empty() || in_separate_columns(a, b)) return std::nullopt;
  const bool a_has_fewer_runs = a.shape.rows * a.shape.planes <= b.shape.rows * b.shape.planes;
  return find_in_runs(a_has_fewer_runs ? a : b, [&](ByteRange run) {
    return find_shared_bytes(run, a_has_fewer_runs ? b : a);
  });
}

void ByteSet::insert(ByteRange range) {
  if (range.begin >= range.end) return;
  auto next = begin_by_end_.lower_bound(range.begin);
  for (; next != begin_by_end_.end() && next->second <= range.end;
       next = begin_by_end_.erase(next)) {
    range.begin = std::min(range.begin, next->second);
    if (next->first >= range.end) {
      next->second = range.begin;
      return;
    }
  }
  begin_by_end_.emplace_hint(next, range.end, range.begin);
}

void ByteSet::insert(const Region& region) {
  if (!find_missing(hull_of(region))) return;
  for_each_run(region, [&](Address address, std::int64_t /*plane*/, std::int64_t /*row*/) {
    insert(ByteRange{address, address + region.shape.run_bytes});
  });
}

bool ByteSet::intersects(ByteRange range) const {
  const auto next = begin_by_end_.upper_bound(range.begin);
  return next != begin_by_end_.end() && next->second < range.end;
}

std::optional<ByteRange> ByteSet::find_missing(ByteRange range) const {
  auto next = begin_by_end_.upper_bound(range.begin);
  if (next != begin_by_end_.end() && next->second <= range.begin) range.begin = next++->first;
  if (range.begin >= range.end) return std::nullopt;
  if (next != begin_by_end_.end()) range.end = std::min(range.end, next->second);
  return range;
}

std::optional<ByteRange> ByteSet::find_missing(const Region& region) const {
  if (!find_missing(hull_of(region))) return std::nullopt;
  return find_in_runs(region, [&](ByteRange run) { return find_missing(run); });
}

}  // namespace vp_npu
