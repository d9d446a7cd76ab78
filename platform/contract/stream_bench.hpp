// Runs pieces of assembly on the stand-alone platform, as its host does.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "firmware/registers.h"
#include "models/arch/isa/encoding.hpp"
#include "models/common/registry.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu::contract {

struct FinishedCommand {
  Instruction instruction;
  Command command;  // its pointer to the instruction is null
  Picoseconds start;
  Picoseconds end;
  Work work;
};

// What the host and the probe saw of one launch.
struct Launched {
  vp_npu_fault fault = VP_NPU_FAULT_NONE;
  std::size_t faulting_instruction = 0;
  std::string fault_detail;
  std::vector<std::uint32_t> tokens;
  Bytes memory;

  int starts_reported = 0;
  int ends_reported = 0;
  Picoseconds time = 0;
  std::int64_t instructions = 0;
  std::size_t commands_started = 0;
  std::vector<FinishedCommand> commands;
};

struct Listing {
  std::string what;              // for messages
  std::string code;              // one core's, without END
  Bytes memory;                  // system memory from the address in r1
  int blanked_instruction = -1;  // its opcode becomes 0 once the driver has checked the stream
};

// One per process.
class StreamBench {
 public:
  StreamBench(const Hardware& hardware, const Registry& registry);
  ~StreamBench();

  Launched launch(const Listing& listing);

  // Throws if the device faults.
  Launched run(const Listing& listing);

 private:
  class Platform;
  std::unique_ptr<Platform> platform_;
};

}  // namespace vp_npu::contract
