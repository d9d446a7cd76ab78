// The bytes that a command touches. SRAM claims, range checks and the hazard monitor share it.
#pragma once

#include <cstdint>
#include <vector>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/instruction.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

// Local addresses cover the on-chip memories; system addresses go out through the memory port.
enum class Space : std::uint8_t { kLocal, kSystem };

struct Access {
  Space space;
  Direction direction;
  Region region;        // merged, and not empty
  std::int64_t passes;  // how often the engine goes over it
};

// A command's reads come before its writes.
class Footprint {
 public:
  void clear() { accesses_.clear(); }
  void add(Space space, Direction direction, const Region& region, std::int64_t passes = 1) {
    if (region.shape.empty()) return;
    accesses_.push_back({space, direction, {region.address, region.shape.merged()}, passes});
  }
  const Access* begin() const { return accesses_.data(); }
  const Access* end() const { return accesses_.data() + accesses_.size(); }
  bool empty() const { return accesses_.empty(); }

 private:
  std::vector<Access> accesses_;
};

// How often a MAC array reads each input of one MATMUL.
struct MatmulPasses {
  std::int64_t a = 1;
  std::int64_t b = 1;
};

// Throws DeviceFault unless it is safe to compute with m, n and k.
void check_dimensions(const Matmul& matmul);
void check_band(const Band& band);  // likewise

// These replace the contents of `footprint`, and throw DeviceFault for fields that make no sense.
// A GATHER's source is given as if every index were 0.
void find_footprint(Opcode opcode, const Transfer& transfer, Footprint& footprint);
void find_footprint(const Matmul& matmul, MatmulPasses passes, Footprint& footprint);
void find_footprint(Opcode opcode, const Vector& vector, Footprint& footprint);
void find_footprint(const Command& command, Footprint& footprint);

inline Region region_of(const Transfer& transfer, const Endpoint& side) {
  return {static_cast<Address>(side.address),
          {transfer.run_bytes, transfer.rows, side.row_pitch, transfer.planes, side.plane_pitch}};
}

}  // namespace vp_npu
