#include "models/transport/dmi_grants.hpp"

namespace vp_npu {

void DmiGrants::add(const tlm::tlm_dmi& grant) {
  const auto add_to = [&](Direction direction) {
    Grants& grants = grants_[static_cast<std::size_t>(direction)];
    erase(grants, grant.get_start_address(), grant.get_end_address());
    grants[grant.get_end_address()] = {grant.get_start_address(), grant.get_dmi_ptr()};
  };
  if (grant.is_read_allowed()) add_to(Direction::kRead);
  if (grant.is_write_allowed()) add_to(Direction::kWrite);
}

void DmiGrants::invalidate(Address first, Address last) {
  for (Grants& grants : grants_) erase(grants, first, last);
}

std::uint8_t* DmiGrants::find(Direction direction, Address address, std::int64_t bytes) const {
  const Grants& grants = grants_[static_cast<std::size_t>(direction)];
  const auto found = grants.lower_bound(address);
  if (found == grants.end()) return nullptr;
  const auto& [last, grant] = *found;
  const bool covers = grant.first <= address && static_cast<Address>(bytes - 1) <= last - address;
  return covers ? grant.bytes + (address - grant.first) : nullptr;
}

void DmiGrants::erase(Grants& grants, Address first, Address last) {
  auto grant = grants.lower_bound(first);
  while (grant != grants.end() && grant->second.first <= last) grant = grants.erase(grant);
}

}  // namespace vp_npu
