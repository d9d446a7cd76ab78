#include "platform/soc/context_memory.hpp"

#include <stdexcept>

#include "firmware/little_endian.h"
#include "firmware/parameter_block.h"
#include "platform/soc/soc.hpp"

namespace vp_npu {

std::int64_t field_of(std::int64_t sequence, std::int64_t offset) {
  return VP_NPU_PARAM_SEQUENCE + sequence * VP_NPU_SEQUENCE_BYTES + offset;
}

Address ContextMemory::address_of(RegionId region) const {
  return kDramBase + context_.dram[region].offset;
}

Bytes ContextMemory::read(RegionId region, std::int64_t offset, std::int64_t length) const {
  Bytes bytes(length);
  soc_.host().debug_access(Direction::kRead, address_of(region) + offset, bytes.data(), length);
  return bytes;
}

Bytes ContextMemory::read_sram(std::int64_t offset, std::int64_t length, std::int64_t core) const {
  Bytes bytes(length);
  if (!soc_.npu().peek_sram(offset, bytes.data(), length, core))
    throw std::runtime_error("the SRAM does not hold a tensor where the context says");
  return bytes;
}

Bytes ContextMemory::read_cache(std::int64_t offset, std::int64_t length) const {
  if (!context_.cache.in_sram)
    return read(context_.cache.is_kept ? RegionId::kKvCache : RegionId::kActivations, offset,
                length);
  const Bytes base = read(RegionId::kParameters, VP_NPU_PARAM_SRAM_CACHE, 4);
  return read_sram(vp_npu_read32(base.data()) + offset, length);
}

void ContextMemory::write(RegionId region, std::int64_t offset, Bytes& bytes) const {
  soc_.host().debug_access(Direction::kWrite, address_of(region) + offset, bytes.data(),
                           bytes.size());
}

std::uint32_t ContextMemory::sequence_field(std::int64_t offset, std::int64_t sequence) const {
  return vp_npu_read32(read(RegionId::kParameters, field_of(sequence, offset), 4).data());
}

void ContextMemory::set_sequence_field(std::int64_t offset, std::uint32_t value) const {
  Bytes bytes(4);
  vp_npu_write32(bytes.data(), value);
  write(RegionId::kParameters, field_of(0, offset), bytes);
}

}  // namespace vp_npu
