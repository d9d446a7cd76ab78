// What an integrator relies on: reset, the register target, interrupts and separate instances.
#include <fmt/core.h>
#include <numeric>

#include "firmware/little_endian.h"
#include "firmware/registers.h"
#include "tests/support/catch.hpp"
#include "tests/unit/npu/npu_rig.hpp"

namespace vp_npu::test {
namespace {

using Tokens = NpuRig::Tokens;

constexpr std::int64_t kWrittenBytes = 64 * kKiB;

// About a microsecond apart.
std::string tokens_from(int first, int count) {
  return fmt::format(R"(
      LOOP_BEGIN count={} index=@r2 first={} step=1
        FILL run_bytes=64000 rows=1 planes=1
        WAIT
        WRITE_TOKEN a=r2
      LOOP_END)",
                     count, first);
}

Tokens counting_from(std::uint32_t first, std::size_t count) {
  Tokens tokens(count);
  std::iota(tokens.begin(), tokens.end(), first);
  return tokens;
}

// Core 0 fills the token FIFO and waits for room. The others never stop changing memory.
std::vector<std::string> endless_work() {
  const std::string loop = "LOOP_BEGIN count=65535 index=@r2 first=1 step=1\n";
  return {loop + "WRITE_TOKEN a=r2\nLOOP_END",
          loop + "FILL run_bytes=4096 rows=1 planes=1 pattern=r2\n" +
              "STORE run_bytes=4096 rows=1 planes=1 to.address=r1+64\nLOOP_END",
          loop + "S_STORE a=r1 b=r2 bytes=4\nLOOP_END", "SYNC wait=s1\nWAIT"};
}

void check_nothing_happens(NpuRig& rig) {
  const Bytes memory = rig.peek(NpuRig::kParameters, kWrittenBytes);
  const int interrupts = rig.interrupts;
  NpuRig::sleep_ns(50'000);
  CHECK(rig.peek(NpuRig::kParameters, kWrittenBytes) == memory);
  CHECK(rig.interrupts == interrupts);
  CHECK_FALSE(rig.interrupt());
  CHECK((rig.read(VP_NPU_REG_STATUS) & ~VP_NPU_STATUS_MODEL_LOADED) == 0);
  CHECK(rig.read(VP_NPU_REG_IRQ_STATUS) == 0);
}

void check_next_launch(NpuRig& rig) {
  CHECK(rig.run({"WAIT wait=s1\n" + tokens_from(1, 3), "SYNC signal=s1"}) == VP_NPU_OK);
  CHECK(rig.tokens == counting_from(1, 3));
}

}  // namespace

TEST_CASE("reset: the input cancels a launch at any moment, and clears the registers") {
  NpuRig rig({{"cores", std::int64_t{4}}});
  rig.simulate([&] {
    for (std::int64_t moment_ns = 0; moment_ns < 4000; moment_ns += 1 + moment_ns / 4) {
      CAPTURE(moment_ns);
      CHECK(rig.launch(endless_work()) == VP_NPU_OK);
      NpuRig::sleep_ns(moment_ns);
      rig.drive_reset(true);
      rig.drive_reset(false);
      CHECK(rig.read(VP_NPU_REG_IRQ_ENABLE) == 0);
      CHECK(rig.read(VP_NPU_REG_PARAM_ADDR) == 0);
      rig.write(VP_NPU_REG_IRQ_ENABLE, VP_NPU_IRQ_ALL);
      check_nothing_happens(rig);
      CHECK(rig.finish() == VP_NPU_CANCELLED);
      check_next_launch(rig);
    }
    CHECK(rig.peek(NpuRig::kParameters, 4) != Bytes(4));
    CHECK(rig.peek(NpuRig::kParameters + 64, 4) != Bytes(4));
  });
}

TEST_CASE("reset: the device ignores writes while the input is high") {
  NpuRig rig({{"cores", std::int64_t{4}}});
  rig.simulate([&] {
    rig.drive_reset(true);
    CHECK(rig.open() == VP_NPU_OK);
    rig.launch(endless_work());
    check_nothing_happens(rig);
    rig.drive_reset(false);
    check_nothing_happens(rig);
    CHECK(rig.open() == VP_NPU_OK);
    check_next_launch(rig);
  });
}

TEST_CASE("reset: the command cancels a launch, with the input unbound") {
  NpuRig rig({{"cores", std::int64_t{4}}}, false);
  rig.simulate([&] {
    rig.launch(endless_work());
    NpuRig::sleep_ns(3000);
    CHECK(rig.interrupt());
    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_RESET);
    check_nothing_happens(rig);
    check_next_launch(rig);

    // This doorbell rings while the cancelled command still has time to run.
    rig.launch({"FILL run_bytes=512000 rows=1 planes=1\nWAIT\nWRITE_TOKEN a=9"});
    NpuRig::sleep_ns(1000);
    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_RESET);
    check_next_launch(rig);
  });
}

TEST_CASE("reset: a transfer in bursts stops half way") {
  constexpr std::int64_t kBytes = 256 * kKiB;  // about 8 us of DRAM time, after a FILL of 4 us
  NpuRig blocking({{"transport", std::string("lt")}});
  NpuRig phased({{"transport", std::string("at")}});
  for (NpuRig* rig : {&blocking, &phased}) {
    rig->spawn([&, rig] {
      const std::string run = fmt::format("run_bytes={} rows=1 planes=1", kBytes);
      rig->launch({fmt::format("FILL {0} pattern=0x0101\nSTORE {0} to.address=r1", run)});
      NpuRig::sleep_ns(6000);
      rig->drive_reset(true);
      rig->drive_reset(false);
      NpuRig::sleep_ns(20'000);
      CHECK(rig->peek(NpuRig::kParameters, 1) == Bytes{1});
      CHECK(rig->peek(NpuRig::kParameters + kBytes / 2, 1) == Bytes{0});
      rig->open();
      CHECK(rig->run({tokens_from(1, 3)}) == VP_NPU_OK);
    });
  }
  blocking.simulate();
  CHECK(blocking.tokens == counting_from(1, 3));
  CHECK(phased.tokens == counting_from(1, 3));
}

TEST_CASE("registers: they serve nb_transport and debug reads, and refuse DMI") {
  NpuRig rig({{"weight_cache.size_kb", std::int64_t{2}}});
  rig.simulate([&] {
    rig.launch({tokens_from(7, 2)});
    NpuRig::sleep_ns(5000);
    Bytes words(VP_NPU_REG_TOKEN + 4);
    for (int repeat = 0; repeat < 2; ++repeat) {
      CHECK(rig.debug_registers(Direction::kRead, 0, words));
      CHECK(vp_npu_read32(words.data()) == VP_NPU_ID_VALUE);
      CHECK(vp_npu_read32(&words[VP_NPU_REG_TOKEN]) == 7);
    }
    Bytes reset{VP_NPU_CMD_RESET, 0, 0, 0};
    CHECK_FALSE(rig.debug_registers(Direction::kWrite, VP_NPU_REG_CMD, reset));
    CHECK_FALSE(rig.debug_registers(Direction::kRead, VP_NPU_REGISTER_SPACE_BYTES - 4, reset));
    CHECK_FALSE(rig.grants_register_dmi());

    CHECK(rig.read_without_blocking(VP_NPU_REG_WEIGHT_CACHE_BYTES) == 2048);
    CHECK(rig.read_without_blocking(VP_NPU_REG_TOKEN) == 7);
    CHECK(rig.read_without_blocking(VP_NPU_REG_TOKEN) == 8);
  });
}

TEST_CASE("driver: a temporally decoupled host loses no token interrupt") {
  NpuRig rig;
  rig.simulate([&] {
    for (const std::int64_t quantum_ns : {0, 1000, 1'000'000}) {
      // From far quicker than the device to far slower.
      for (const std::int64_t work_ns : {0, 130, 333, 490, 5000, 300'000}) {
        CAPTURE(quantum_ns, work_ns);
        set_quantum_ns(quantum_ns);
        rig.host_work_ns = work_ns;
        rig.interrupts = 0;
        CHECK(rig.run({tokens_from(100, 50)}) == VP_NPU_OK);
        CHECK(rig.tokens == counting_from(100, 50));
        if (work_ns == 0) CHECK(rig.interrupts == 50);  // DONE comes with the last
      }
    }
  });
}

TEST_CASE("npu: two instances work side by side, and a reset of one leaves the other alone") {
  NpuRig first({{"cores", std::int64_t{4}}});
  NpuRig second({{"clock_mhz", 500.0}});
  first.spawn([&] {
    first.launch(endless_work());
    NpuRig::sleep_ns(5000);
    first.drive_reset(true);
    first.drive_reset(false);
    first.open();
    check_next_launch(first);
  });
  second.spawn([&] { CHECK(second.run({tokens_from(40, 20)}) == VP_NPU_OK); });
  first.simulate();
  CHECK(second.tokens == counting_from(40, 20));
  CHECK(first.duration_ns(0, Opcode::kFill) == 1016);
  CHECK(second.duration_ns(0, Opcode::kFill) == 2032);
}

}  // namespace vp_npu::test
