// An NPU that runs a small model straight from somebody's memory, under a protocol monitor.
#pragma once

#include <memory>
#include <string>
#include <tlm_utils/simple_initiator_socket.h>
#include <vector>

#include "models/transport/protocol_monitor.hpp"

namespace vp_npu {
class Npu;
struct ReadyContext;
}  // namespace vp_npu

namespace vp_npu::test {

class NpuBench : public sc_core::sc_module {
 public:
  static constexpr std::uint64_t kMemoryBytes = 1 << 20;  // enough, from address 0

  struct Outcome {
    bool finished = false;
    std::string fault;
    std::vector<std::uint32_t> tokens;
    std::vector<std::uint8_t> logits;
  };

  ProtocolMonitor monitor{"monitor"};
  Outcome outcome;

  // `settings` are as --set. The host reaches `memory` by b_transport, past the monitor.
  NpuBench(const std::vector<std::string>& settings, tlm::tlm_base_target_socket_b<>& memory,
           const sc_core::sc_module_name& name = sc_core::sc_gen_unique_name("bench"));
  ~NpuBench() override;

 private:
  void run();
  bool write_memory(std::uint64_t address, const std::uint8_t* bytes, std::size_t length);
  std::uint32_t access_register(bool writes, std::uint32_t offset, std::uint32_t value);

  std::unique_ptr<ReadyContext> ready_;
  std::unique_ptr<Npu> npu_;
  tlm_utils::simple_initiator_socket<NpuBench> registers_{"registers"};
  sc_core::sc_signal<bool> irq_{"irq"};
};

}  // namespace vp_npu::test
