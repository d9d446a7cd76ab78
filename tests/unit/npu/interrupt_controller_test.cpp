#include "platform/soc/interrupt_controller.hpp"

#include <tlm_utils/simple_initiator_socket.h>

#include "firmware/little_endian.h"
#include "models/common/plain_access.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu::test {
namespace {

using Controller = InterruptController;

struct Bench : sc_core::sc_module {
  Controller controller{"controller"};
  tlm_utils::simple_initiator_socket<Bench> host{"host"};
  sc_core::sc_signal<bool> npu{"npu"}, gpu{"gpu"}, irq{"irq"};

  explicit Bench(const sc_core::sc_module_name& name) : sc_module(name) {
    host(controller.port);
    controller.lines[Controller::kNpu](npu);
    controller.lines[Controller::kGpu](gpu);
    controller.irq(irq);
  }

  // -1 if it is refused.
  std::int64_t access(Direction direction, std::uint32_t offset, std::uint32_t value = 0) {
    std::array<std::uint8_t, 4> bytes{};
    vp_npu_write32(bytes.data(), value);
    const bool accepted = timed_access(*host[0], direction, offset, bytes.data(), bytes.size());
    wait(1, sc_core::SC_NS);
    return accepted ? std::int64_t{vp_npu_read32(bytes.data())} : -1;
  }
};

TEST_CASE("the interrupt controller claims the lowest vector that is enabled and pending") {
  Bench bench("bench");
  constexpr std::array<std::uint32_t, 2> kVectors{200, 7};
  int cases = 0;
  sc_core::sc_spawn([&] {
    bench.access(Direction::kWrite, Controller::kFirstVector, kVectors[0]);
    bench.access(Direction::kWrite, Controller::kFirstVector + 4, kVectors[1]);
    for (; cases < 16; ++cases) {
      const std::uint32_t pending = cases % 4;
      const std::uint32_t raised = pending & cases / 4;
      bench.npu.write((pending & 1) != 0);
      bench.gpu.write((pending & 2) != 0);
      bench.access(Direction::kWrite, Controller::kEnable, cases / 4);
      CHECK(bench.irq.read() == (raised != 0));
      CHECK(bench.access(Direction::kRead, Controller::kPending) == pending);
      CHECK(bench.access(Direction::kRead, Controller::kClaim) ==
            (raised == 0 ? Controller::kNoVector : kVectors[raised / 2]));
    }
    CHECK(bench.access(Direction::kWrite, Controller::kClaim) == -1);
    CHECK(bench.access(Direction::kRead, Controller::kFirstVector + 8) == -1);
  });
  sc_core::sc_start();
  CHECK(cases == 16);
}

}  // namespace
}  // namespace vp_npu::test
