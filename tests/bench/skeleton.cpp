// The least that a SystemC model of the NPU does: a thread for each engine, and for each command
// two b_transport calls and one timed wait. Prints the CPU nanoseconds of a command.
#include <ctime>
#include <deque>
#include <iostream>
#include <systemc>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

namespace {

constexpr int kEngines = 4;
constexpr int kCommandsEach = 2'500'000;

struct Memory : sc_core::sc_module {
  tlm_utils::multi_passthrough_target_socket<Memory> port{"port"};
  sc_core::sc_time latency{10, sc_core::SC_NS};

  explicit Memory(const sc_core::sc_module_name& name) : sc_module(name) {
    port.register_b_transport(this, &Memory::b_transport);
  }

  // The socket takes no const member.
  // NOLINTNEXTLINE(readability-make-member-function-const)
  void b_transport(int /*engine*/, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    delay += latency;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

struct Engine : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<Engine> sram{"sram"}, dram{"dram"};

  // Engines of unequal speed seldom wake together.
  Engine(const sc_core::sc_module_name& name, int work_ns) : sc_module(name) {
    sc_core::sc_spawn([this, work = sc_core::sc_time(work_ns, sc_core::SC_NS)] {
      tlm::tlm_generic_payload payload;
      for (int command = 0; command < kCommandsEach; ++command) {
        sc_core::sc_time delay = work;
        sram->b_transport(payload, delay);
        dram->b_transport(payload, delay);
        sc_core::wait(delay);
      }
    });
  }
};

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  Memory sram("sram");
  Memory dram("dram");
  std::deque<Engine> engines;
  for (int index = 0; index < kEngines; ++index) {
    Engine& engine = engines.emplace_back(sc_core::sc_gen_unique_name("engine"), 1001 + 6 * index);
    engine.sram.bind(sram.port);
    engine.dram.bind(dram.port);
  }
  sc_core::sc_start();
  std::cout << 1e9 * std::clock() / CLOCKS_PER_SEC / (kEngines * kCommandsEach) << '\n';
  return 0;
}
