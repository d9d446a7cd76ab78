#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/common/engine.hpp"

namespace vp_npu {

class Forecast;
struct TileExtension;

// The role that runs LOAD, STORE, COPY, GATHER and FILL. A model states its timing.
class DmaEngine : public Engine, UnsettledCommand {
 public:
  static constexpr Role kRole = Role::kDma;

  tlm_utils::simple_initiator_socket<DmaEngine> memory{"memory"};  // sends a TileExtension

  ~DmaEngine() override;

 protected:
  DmaEngine(const sc_core::sc_module_name& name, const ComponentContext& context);

  // As MacArray::remember_costs.
  void remember_costs() { plans_.remember(); }

 private:
  // Before the first byte is asked for.
  virtual Cycles setup_cycles() const = 0;
  // For one side of a transfer; `shape` is merged and not empty.
  virtual Cycles stream_cycles(const Shape& shape) const = 0;

  sc_core::sc_time execute(CommandExtension& request) final;
  sc_core::sc_time time_left(CommandExtension& request) final;
  void make_plan(Opcode opcode, const Transfer& transfer, CommandPlan& plan);

  void move_on_chip(Opcode opcode, const Transfer& transfer);
  void copy_on_chip(const Region& from, const Region& to);
  void fill(const Region& to, std::int64_t pattern);
  const std::uint32_t* read_indices(const Transfer& transfer);
  // Gives the time at which the memory has finished, but for what it adds to the forecast.
  sc_core::sc_time access_memory(Opcode opcode, const Transfer& transfer);
  void send_tile(Address address, sc_core::sc_time& delay);
  [[noreturn]] void refuse_tile(Address address);

  CommandPlans<Transfer> plans_;
  Cycles setup_ = 0;
  BlockingTarget memory_target_;
  tlm::tlm_generic_payload payload_;
  TileExtension* tile_;  // the payload frees it
  bool probed_ = false;
  std::unique_ptr<Forecast> forecast_;
  sc_core::sc_time on_chip_end_;  // of the running command, like the next
  sc_core::sc_time memory_end_;
  std::vector<std::uint32_t> indices_;
  std::vector<std::uint8_t> copied_;  // a COPY's source, if the destination overlaps it
};

}  // namespace vp_npu
