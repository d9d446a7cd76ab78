// A whole NPU that moves data, with a DRAM of its own and the C driver as its host.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "firmware/driver.h"
#include "models/arch/hardware.hpp"
#include "models/arch/isa/encoding.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu::test {

// The clock runs at 1 GHz. Several rigs may exist side by side.
class NpuRig {
 public:
  using Settings = std::map<std::string, ParameterValue>;  // the platform's parameters
  using Tokens = std::vector<std::uint32_t>;

  static constexpr Address kParameters = 0x10000;  // r1; streams lie below
  static constexpr Address kData = 0x20000;

  // Of the last launch, from its start.
  struct Ran {
    int core;
    Opcode opcode;
    std::int64_t start_ns, end_ns;
  };

  explicit NpuRig(const Settings& settings = {}, bool binds_reset = true);
  NpuRig(Hardware hardware, bool moves_data, bool binds_reset);
  ~NpuRig();

  // `host` becomes a thread that starts after opening the driver. It may CHECK but not REQUIRE.
  void spawn(std::function<void()> host);
  // Until nothing is left to do. Throws if this rig's host has not finished.
  void simulate() const;
  void simulate(std::function<void()> host);

  // For the host's thread. A section is the code of one core, without its END.
  vp_npu_status open();
  vp_npu_status launch(const std::vector<std::string>& sections, const std::string& needs = "");
  vp_npu_status finish();
  vp_npu_status run(const std::vector<std::string>& sections, const std::string& needs = "");
  std::uint32_t read(std::uint32_t offset);
  void write(std::uint32_t offset, std::uint32_t value);
  void drive_reset(bool level);
  static void sleep_ns(std::int64_t duration);

  // Debug accesses.
  void poke(Address address, Bytes bytes);
  Bytes peek(Address address, std::int64_t length);
  bool debug_registers(Direction direction, Address offset, Bytes& bytes);
  bool grants_register_dmi();

  // One read with the four phases of nb_transport.
  std::uint32_t read_without_blocking(std::uint32_t offset);

  bool interrupt() const;
  std::string fault_detail() const;
  const Hardware& hardware() const;
  Probe& probe();
  std::int64_t duration_ns(int core, Opcode opcode) const;  // of its first such command

  // The host runs ahead of the kernel, by this much work at each register access and up to the
  // global quantum.
  std::int64_t host_work_ns = 0;
  vp_npu_device device{};
  Tokens tokens;
  std::vector<Ran> commands;  // in the order of their ends
  int interrupts = 0;         // rising edges

 private:
  class Platform;
  std::unique_ptr<Platform> platform_;
  bool finished_ = false;
};

void set_quantum_ns(std::int64_t quantum);

}  // namespace vp_npu::test
