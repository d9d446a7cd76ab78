#pragma once

#include <cstdint>
#include <vector>

#include "models/common/engine.hpp"

namespace vp_npu {

struct TileExtension;

// The role that runs LOAD, STORE, COPY, GATHER and FILL. A model states its timing.
class DmaEngine : public Engine {
 public:
  static constexpr Role kRole = Role::kDma;

  tlm_utils::simple_initiator_socket<DmaEngine> memory{"memory"};  // sends a TileExtension

 protected:
  DmaEngine(const sc_core::sc_module_name& name, const ComponentContext& context);

 private:
  // Before the first byte is asked for.
  virtual Cycles setup_cycles() const = 0;
  // For one side of a transfer; `shape` is merged and not empty.
  virtual Cycles stream_cycles(const Shape& shape) const = 0;

  sc_core::sc_time execute(const Command& command, Work& work) final;

  void copy_on_chip(const Region& from, const Region& to);
  void fill(const Region& to, std::int64_t pattern);
  const std::uint32_t* read_indices(const Transfer& transfer);
  // Gives the time at which the memory has finished.
  sc_core::sc_time access_memory(Opcode opcode, const Transfer& transfer, Cycles setup);
  void send_tile(Address address, sc_core::sc_time& delay);

  Footprint footprint_;
  tlm::tlm_generic_payload payload_;
  TileExtension* tile_;  // the payload frees it
  bool probed_ = false;
  std::vector<std::uint32_t> indices_;
  std::vector<std::uint8_t> copied_;  // a COPY's source, if the destination overlaps it
};

}  // namespace vp_npu
