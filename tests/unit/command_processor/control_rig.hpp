// The command processor and the registers between mock engines, a mock memory and the C driver.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "firmware/driver.h"
#include "models/arch/isa/stream.hpp"
#include "models/arch/region.hpp"

namespace vp_npu::test {

// The clock runs at 1 GHz, and memory answers in `memory_ns`. A mock engine works for as many
// nanoseconds as the command's first field says, and faults if that is negative.
class ControlRig {
 public:
  static constexpr Address kStream = 0x100000000;  // the start of memory, beyond 32 bits
  static constexpr Address kParameters = kStream + 0x8000;
  static constexpr Address kMemoryEnd = kStream + 0x10000;

  // An engine command. Times count from the start of the launch.
  struct Ran {
    QueueId queue;
    std::int64_t start_ns, end_ns, blocked_ns;
    QueueId blocked_by;
    int queue_depth;  // when it ended
  };

  // What the probe told of the last launch.
  struct Record {
    std::vector<Ran> commands;  // in the order of their ends
    std::int64_t end_ns = 0;
    std::int64_t instructions = 0;
  };

  explicit ControlRig(const std::map<std::string, std::int64_t>& processor_parameters = {});
  ~ControlRig();

  // Simulates `host` as the host's thread, after opening the driver. It may CHECK but not REQUIRE.
  void simulate(const std::function<void()>& host);

  // One entry point, "main", and the operators 1 and 2.
  static Bytes stream_of(const std::string& code);
  static std::uint32_t offset_in(const Bytes& stream, std::size_t instruction);

  // For the host's thread. `run` is `launch` and then `finish`.
  vp_npu_status launch(const Bytes& stream);
  vp_npu_status finish();
  vp_npu_status run(const Bytes& stream);
  vp_npu_status run(const std::string& code) { return run(stream_of(code)); }
  std::uint32_t read(std::uint32_t offset);
  void write(std::uint32_t offset, std::uint32_t value);
  bool access_is_accepted(Direction direction, Address offset, std::int64_t bytes);
  static void sleep_ns(std::int64_t duration);

  bool interrupt() const;
  std::string fault_detail() const;
  std::int64_t fetched_bytes() const;
  std::uint8_t* memory_at(Address address) { return &memory.at(address - kStream); }

  Bytes memory = Bytes(kMemoryEnd - kStream);
  std::int64_t memory_ns = 0;
  vp_npu_device device{};
  std::vector<std::uint32_t> tokens;
  Record record;

 private:
  class Platform;
  std::unique_ptr<Platform> platform_;
};

}  // namespace vp_npu::test
