// The DRAM model, with or without an NPU. Link vp_npu::models.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <systemc>
#include <tlm>

#include "include/vp_npu/hardware.hpp"
#include "models/transport/bus_width_adapter.hpp"

namespace vp_npu {

class Npu;

// The model that the description's `dram` keys choose.
class DramModule : public sc_core::sc_module {
 public:
  tlm::tlm_target_socket<> port{"port"};  // at addresses from 0

  // Given an NPU, it counts in that one's statistics, as on the stand-alone platform.
  DramModule(const sc_core::sc_module_name& name, const HardwareDescription& hardware,
             Npu* counted_with = nullptr);
  ~DramModule() override;

  std::uint64_t size_bytes() const;

  // These take no simulated time. They throw std::out_of_range beyond the capacity.
  void poke(std::uint64_t address, const std::uint8_t* bytes, std::size_t length);
  void peek(std::uint64_t address, std::uint8_t* bytes, std::size_t length);

  // Since the start, such as "dram.activates".
  const std::map<std::string, std::int64_t>& counters() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vp_npu
