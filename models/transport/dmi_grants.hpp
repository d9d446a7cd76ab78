// The DMI pointers that an initiator holds.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <tlm>

#include "models/arch/region.hpp"

namespace vp_npu {

class DmiGrants {
 public:
  void add(const tlm::tlm_dmi& grant);
  // Drops every grant that has a byte from `first` to `last`.
  void invalidate(Address first, Address last);

  // Null unless one grant has all these bytes.
  std::uint8_t* find(Direction direction, Address address, std::int64_t bytes) const;

 private:
  struct Grant {
    Address first;
    std::uint8_t* bytes;
  };
  using Grants = std::map<Address, Grant>;  // by last address; they never overlap

  static void erase(Grants& grants, Address first, Address last);

  std::array<Grants, 2> grants_;  // by direction
};

}  // namespace vp_npu
