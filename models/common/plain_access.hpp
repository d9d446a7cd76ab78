// One base-protocol read or write, for initiators that make few of them.
#pragma once

#include <cstdint>
#include <tlm>

#include "models/arch/region.hpp"

namespace vp_npu {

// Waits until the access is over. Both return whether the target served all of it.
bool timed_access(tlm::tlm_fw_transport_if<>& target, Direction direction, Address address,
                  std::uint8_t* bytes, std::int64_t length);
bool debug_access(tlm::tlm_fw_transport_if<>& target, Direction direction, Address address,
                  std::uint8_t* bytes, std::int64_t length);

}  // namespace vp_npu
