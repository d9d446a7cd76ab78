#pragma once

#include <cstddef>
#include <new>

namespace vp_npu {

// Starts a vector on one of the host's cache lines, which makes copies into it quicker.
template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  LineAllocator() = default;
  template <class Other>
  LineAllocator(const LineAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kLine)); }
  void deallocate(T* values, std::size_t /*count*/) { operator delete(values, kLine); }

  bool operator==(const LineAllocator& /*other*/) const { return true; }
  bool operator!=(const LineAllocator& /*other*/) const { return false; }
};

}  // namespace vp_npu
