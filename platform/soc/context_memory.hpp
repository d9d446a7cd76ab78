// A loaded context's bytes, as a debugger sees them: no access takes simulated time.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/context.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

class Soc;

// Where a field of a sequence's record lies in the parameter block.
std::int64_t field_of(std::int64_t sequence, std::int64_t offset);

class ContextMemory {
 public:
  ContextMemory(Soc& soc, const Context& context) : soc_(soc), context_(context) {}

  const Context& context() const { return context_; }
  Address address_of(RegionId region) const;

  Bytes read(RegionId region, std::int64_t offset, std::int64_t length) const;
  Bytes read_sram(std::int64_t offset, std::int64_t length, std::int64_t core = 0) const;
  Bytes read_cache(std::int64_t offset, std::int64_t length) const;  // wherever it lies
  void write(RegionId region, std::int64_t offset, Bytes& bytes) const;

  // A 32-bit field of a sequence's record in the parameter block.
  std::uint32_t sequence_field(std::int64_t offset, std::int64_t sequence = 0) const;
  void set_sequence_field(std::int64_t offset, std::uint32_t value) const;

 private:
  Soc& soc_;
  const Context& context_;
};

}  // namespace vp_npu
