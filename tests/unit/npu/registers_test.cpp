// The register file of a whole NPU: every bit, every command, and traffic that makes no sense.
#include "firmware/registers.h"

#include <array>
#include <random>

#include "models/arch/isa/assembly.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/npu/npu_rig.hpp"

namespace vp_npu::test {
namespace {

enum Rule { RO, HW, WO, RW, W1C };

struct Register {
  const char* name;
  std::uint32_t offset;
  Rule rule;
  std::uint32_t reset_value, writable_bits;
};

#define REGISTER_ENTRY(name, offset, access, reset, bits, meaning) \
  Register{#name, offset, access, reset, bits},
constexpr std::array kRegisters{VP_NPU_REGISTERS(REGISTER_ENTRY)};

// The specification fixes these.
static_assert(VP_NPU_REG_GPU_LAYERS == 0x2C && VP_NPU_REG_KV_CACHE_ADDR == 0x30 &&
              VP_NPU_REG_KV_CACHE_SIZE == 0x34 && VP_NPU_REG_BATCH_SIZE == 0x38 &&
              VP_NPU_REG_BATCH_IDX == 0x3C);
static_assert(VP_NPU_STATUS_KV_CACHED == 0x20 && VP_NPU_STATUS_GPU_ACTIVE == 0x40);
static_assert(VP_NPU_CMD_UNLOAD_MODEL == 0x10 && VP_NPU_CMD_ALLOC_KVCACHE == 0x20);

constexpr std::uint32_t kSramBytes = 512 * 1024;
constexpr std::uint32_t kLoaded = VP_NPU_STATUS_MODEL_LOADED;
const std::string kEndless =
    "LOOP_BEGIN count=0x7fffffffffffffff\nFILL run_bytes=4096 rows=1 "
    "planes=1\nLOOP_END";

using Snapshot = std::map<std::uint32_t, std::uint32_t>;  // by offset

Snapshot read_all(NpuRig& rig) {
  Snapshot values;
  for (const Register& row : kRegisters) values[row.offset] = rig.read(row.offset);
  return values;
}

// Of the default hardware.
Snapshot reset_values() {
  Snapshot values;
  for (const Register& row : kRegisters) values[row.offset] = row.reset_value;
  values[VP_NPU_REG_CORES] = 1;
  values[VP_NPU_REG_SRAM_BYTES] = kSramBytes;
  values[VP_NPU_REG_DMA_ENGINES] = 2;
  return values;
}

void pulse_reset(NpuRig& rig) {
  rig.drive_reset(true);
  rig.drive_reset(false);
}

bool accepts_write(NpuRig& rig, std::uint32_t offset, std::uint32_t value) {
  return message_of<std::runtime_error>([&] { rig.write(offset, value); }).empty();
}

// What a write of one bit does to a device that was just reset.
Snapshot after_writing(const Register& row, std::uint32_t bit) {
  Snapshot expected = reset_values();
  if (row.rule == RW) expected[row.offset] = bit & row.writable_bits;
  if (row.offset == VP_NPU_REG_CMD && bit == VP_NPU_CMD_LOAD_MODEL)
    expected[VP_NPU_REG_STATUS] = kLoaded;
  if (row.offset == VP_NPU_REG_DOORBELL ||
      (row.offset == VP_NPU_REG_CMD && bit == VP_NPU_CMD_ALLOC_KVCACHE)) {
    expected[VP_NPU_REG_STATUS] = VP_NPU_STATUS_FAULT;
    expected[VP_NPU_REG_IRQ_STATUS] = VP_NPU_IRQ_FAULT;
    expected[VP_NPU_REG_FAULT_CODE] = VP_NPU_FAULT_NO_MODEL;
  }
  return expected;
}

void check_fault(NpuRig& rig, vp_npu_fault code) {
  CHECK(rig.finish() == VP_NPU_FAULTED);
  CHECK(rig.device.fault_code == static_cast<std::uint32_t>(code));
}

void check_usable(NpuRig& rig) {
  CHECK(rig.run({"WRITE_TOKEN a=7"}) == VP_NPU_OK);
  CHECK(rig.tokens == NpuRig::Tokens{7});
}

TEST_CASE("registers: each bit has its reset value and its access rule, and moves no other") {
  NpuRig rig;
  rig.simulate([&] {
    for (const Register& row : kRegisters) {
      for (std::uint32_t bit = 1; bit != 0; bit <<= 1) {
        CAPTURE(row.name, bit);
        pulse_reset(rig);
        CHECK(read_all(rig) == reset_values());
        CHECK(accepts_write(rig, row.offset, bit) == (row.rule != RO && row.rule != HW));
        CHECK(read_all(rig) == after_writing(row, bit));
        if (row.rule != RW) continue;
        rig.write(row.offset, ~bit);
        CHECK(rig.read(row.offset) == (~bit & row.writable_bits));
      }
    }
    for (std::uint32_t offset = 0; offset < VP_NPU_REGISTER_SPACE_BYTES; ++offset) {
      if (reset_values().count(offset) == 0) CHECK_FALSE(accepts_write(rig, offset, 0));
    }
  });
}

TEST_CASE("registers: each bit of IRQ_STATUS clears its own cause alone") {
  NpuRig rig;
  rig.simulate([&] {
    constexpr std::uint32_t kLatched = VP_NPU_IRQ_DONE | VP_NPU_IRQ_FAULT;
    for (std::uint32_t bit = 1; bit != 0; bit <<= 1) {
      vp_npu_reset(&rig.device);
      rig.launch({"WRITE_TOKEN a=7"});
      NpuRig::sleep_ns(5000);
      rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_UNLOAD_MODEL);
      rig.write(VP_NPU_REG_DOORBELL, 0);
      rig.write(VP_NPU_REG_IRQ_STATUS, bit);
      CHECK(rig.read(VP_NPU_REG_IRQ_STATUS) == ((kLatched & ~bit) | VP_NPU_IRQ_TOKEN_READY));
    }
  });
}

TEST_CASE("registers: a cache belongs to the model, and one in SRAM is closed to streams") {
  NpuRig rig;
  rig.simulate([&] {
    const vp_npu_cache in_dram{0x1'0000'4000, 0x2'0000'0040, false};
    const vp_npu_cache in_sram{0, 1000, true};
    vp_npu_cache found{};
    CHECK(vp_npu_set_cache(&rig.device, &in_dram) == VP_NPU_NO_MODEL);
    vp_npu_set_gpu_layers(&rig.device, 3);
    CHECK(rig.read(VP_NPU_REG_STATUS) == 0);
    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_LOAD_MODEL);
    CHECK(vp_npu_set_cache(&rig.device, &in_dram) == VP_NPU_OK);
    CHECK(rig.read(VP_NPU_REG_STATUS) ==
          (kLoaded | VP_NPU_STATUS_KV_CACHED | VP_NPU_STATUS_GPU_ACTIVE));
    vp_npu_get_cache(&rig.device, &found);
    CHECK((found.address == in_dram.address && found.bytes == in_dram.bytes && !found.in_sram));

    CHECK(vp_npu_set_cache(&rig.device, &in_sram) == VP_NPU_OK);
    vp_npu_get_cache(&rig.device, &found);
    CHECK((found.address == kSramBytes - 1024 && found.bytes == 1000 && found.in_sram));
    CHECK(rig.run({""}, "sram_bytes=" + std::to_string(found.address)) == VP_NPU_OK);
    rig.launch({""}, "sram_bytes=" + std::to_string(found.address + 1));
    check_fault(rig, VP_NPU_FAULT_BAD_STREAM);

    rig.write(VP_NPU_REG_KV_CACHE_SIZE, kSramBytes + 1);
    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_ALLOC_KVCACHE | VP_NPU_CMD_KV_IN_SRAM);
    check_fault(rig, VP_NPU_FAULT_BAD_REGISTER);

    CHECK(vp_npu_unload(&rig.device) == VP_NPU_OK);
    CHECK(rig.read(VP_NPU_REG_STATUS) == 0);
    CHECK(rig.read(VP_NPU_REG_KV_CACHE_SIZE) == 0);
    CHECK(rig.run({""}, "sram_bytes=" + std::to_string(kSramBytes)) == VP_NPU_OK);
  });
}

TEST_CASE("registers: the doorbell or a command for the model in mid-run is a fault") {
  NpuRig rig;
  rig.simulate([&] {
    using Write = std::pair<std::uint32_t, std::uint32_t>;
    for (const Write& write : {Write{VP_NPU_REG_DOORBELL, 0},
                               {VP_NPU_REG_CMD, VP_NPU_CMD_LOAD_MODEL},
                               {VP_NPU_REG_CMD, VP_NPU_CMD_UNLOAD_MODEL},
                               {VP_NPU_REG_CMD, VP_NPU_CMD_ALLOC_KVCACHE}}) {
      for (const int moment_ns : {0, 50, 5000}) {
        CAPTURE(write.first, write.second, moment_ns);
        rig.launch({kEndless});
        NpuRig::sleep_ns(moment_ns);
        CHECK(vp_npu_unload(&rig.device) == VP_NPU_BUSY);
        rig.write(write.first, write.second);
        check_fault(rig, VP_NPU_FAULT_BUSY);
        CHECK(rig.read(VP_NPU_REG_STATUS) == kLoaded);
        check_usable(rig);
      }
    }
  });
}

TEST_CASE("registers: BATCH_IDX names the request of the token that was read") {
  NpuRig rig;
  rig.simulate([&] {
    rig.write(VP_NPU_REG_BATCH_SIZE, 6);
    rig.write(VP_NPU_REG_BATCH_IDX, 4);
    rig.launch({"WRITE_TOKEN a=0x1000009\nWRITE_TOKEN a=8"});
    NpuRig::sleep_ns(5000);
    for (const std::uint32_t request : {5, 4}) {
      rig.read(VP_NPU_REG_TOKEN);
      CHECK(rig.read(VP_NPU_REG_BATCH_IDX) == request);
    }
    CHECK(rig.finish() == VP_NPU_OK);
    rig.write(VP_NPU_REG_BATCH_IDX, 6);
    rig.launch({""});
    check_fault(rig, VP_NPU_FAULT_BAD_REGISTER);
  });
}

TEST_CASE("registers: the watchdog ends silent work, but not work that the host holds back") {
  NpuRig rig;
  rig.simulate([&] {
    vp_npu_set_watchdog(&rig.device, 20);
    rig.launch({kEndless});
    NpuRig::sleep_ns(19'000);
    CHECK(rig.read(VP_NPU_REG_FAULT_CODE) == VP_NPU_FAULT_NONE);
    NpuRig::sleep_ns(3000);
    CHECK(rig.read(VP_NPU_REG_FAULT_CODE) == VP_NPU_FAULT_WATCHDOG);
    check_fault(rig, VP_NPU_FAULT_WATCHDOG);

    // Each token takes about 8 us, and all of them far longer than the limit.
    rig.launch(
        {"LOOP_BEGIN count=40\nFILL run_bytes=500000 rows=1 planes=1 signal=s1\n"
         "WAIT wait=s1\nWRITE_TOKEN\nLOOP_END"});
    NpuRig::sleep_ns(1'000'000);
    CHECK(rig.read(VP_NPU_REG_TOKEN_COUNT) == VP_NPU_TOKEN_FIFO_DEPTH);
    CHECK(rig.finish() == VP_NPU_OK);
    CHECK(rig.tokens.size() == 40);
  });
}

TEST_CASE("registers: a call stops the stream until RESUME, and the driver needs a GPU for it") {
  NpuRig rig;
  rig.simulate([&] {
    rig.launch({"CALL a=9\nWRITE_TOKEN a=7"});
    NpuRig::sleep_ns(5000);
    CHECK(rig.read(VP_NPU_REG_STATUS) == (kLoaded | VP_NPU_STATUS_BUSY | VP_NPU_STATUS_CALLING));
    CHECK(rig.read(VP_NPU_REG_CALL) == 9);
    CHECK(rig.interrupt());
    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_RESUME);
    CHECK(rig.finish() == VP_NPU_OK);
    CHECK(rig.tokens == NpuRig::Tokens{7});
    CHECK(rig.run({"CALL a=1"}) == VP_NPU_NO_GPU);
    check_usable(rig);
  });
}

TEST_CASE("registers: the counters add up the work of all launches, in 64 bits") {
  NpuRig rig;
  rig.simulate([&] {
    const auto counter = [&](std::uint32_t offset) {
      return vp_npu_read_counter(&rig.device, offset);
    };
    std::int64_t worked_ns = 0;
    for (int launch = 0; launch < 2; ++launch) {
      CHECK(rig.run({"LOAD run_bytes=640 rows=1 planes=1 from.address=r1 signal=s1\n"
                     "STORE run_bytes=64 rows=1 planes=1 to.address=r1 wait=s1\nWRITE_TOKEN"}) ==
            VP_NPU_OK);
      worked_ns += rig.commands.back().end_ns;
    }
    CHECK(counter(VP_NPU_REG_COMMANDS) == 4);
    CHECK(counter(VP_NPU_REG_READ_BYTES) == 2 * 640);
    CHECK(counter(VP_NPU_REG_WRITE_BYTES) == 2 * 64);
    CHECK(counter(VP_NPU_REG_TOKENS) == 2);
    CHECK(counter(VP_NPU_REG_CYCLES) == Approx(worked_ns).margin(10));

    // The stream stays busy in its call for 2^32 cycles, and the high word is held meanwhile.
    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_CLEAR_COUNTERS);
    CHECK(counter(VP_NPU_REG_COMMANDS) == 0);
    rig.launch({"CALL a=1"});
    rig.read(VP_NPU_REG_CYCLES);
    NpuRig::sleep_ns((std::int64_t{1} << 32) + 1000);
    CHECK(rig.read(VP_NPU_REG_CYCLES_HI) == 0);
    CHECK(counter(VP_NPU_REG_CYCLES) >> 32 == 1);
    vp_npu_reset(&rig.device);
  });
}

void check_random_traffic(const std::string& transport) {
  constexpr std::uint32_t kSlotBytes = 0x1000;
  const std::vector<std::string> streams{
      ".core\n" + kEndless + "\nEND",
      ".core\nLOOP_BEGIN count=40\nWRITE_TOKEN\nLOOP_END\nEND\n.needs cores=2\n.core\nCALL\nEND",
      ".core\nLOAD run_bytes=4096 rows=1 planes=1 from.address=r1\nEND",
      ".core\nWAIT wait=s1\nEND",
      ".core\nEND\n.needs sram_bytes=1048576",
      ".core\nEND\n.needs dma_engines=3"};
  NpuRig rig({{"cores", std::int64_t{2}}, {"transport", transport}});
  rig.simulate([&] {
    for (std::size_t slot = 0; slot < streams.size(); ++slot)
      rig.poke((slot + 1) * kSlotBytes, encode(assemble(".entry \"main\"\n" + streams[slot], "")));
    std::mt19937 random(1);
    std::map<std::uint32_t, int> faults;
    for (int round = 0; round < 600; ++round) {
      for (int access = 0; access < 24; ++access) {
        const Register& row = kRegisters[random() % kRegisters.size()];
        const std::uint32_t wild = random() >> random() % 32;
        const std::uint32_t slot = random() % (streams.size() + 1);
        const std::array<std::pair<std::uint32_t, std::uint32_t>, 8> writes{
            {{row.offset, wild},
             {row.offset, wild},
             {VP_NPU_REG_DOORBELL, random() % 8 == 0 ? wild : 0},
             {VP_NPU_REG_CMD, 1U << random() % 8},
             {VP_NPU_REG_CMD, VP_NPU_CMD_LOAD_MODEL},
             {VP_NPU_REG_STREAM_ADDR, slot * kSlotBytes},
             {VP_NPU_REG_PARAM_ADDR_HI, random() % 2 * wild},
             {VP_NPU_REG_WATCHDOG, random() % 3}}};
        const auto [offset, value] = writes[random() % writes.size()];
        accepts_write(rig, offset, value);
        rig.read(row.offset);
        NpuRig::sleep_ns(random() % 1500);
        ++faults[rig.read(VP_NPU_REG_FAULT_CODE)];
        if (random() % 3 == 0 && (rig.read(VP_NPU_REG_STATUS) & VP_NPU_STATUS_FAULT) != 0)
          vp_npu_reset(&rig.device);
      }
      if (round % 2 == 0) pulse_reset(rig);
      CHECK(rig.open() == VP_NPU_OK);
      check_usable(rig);
    }
    for (const vp_npu_fault code : {VP_NPU_FAULT_BAD_STREAM, VP_NPU_FAULT_MEMORY_ERROR,
                                    VP_NPU_FAULT_DEADLOCK, VP_NPU_FAULT_WATCHDOG, VP_NPU_FAULT_BUSY,
                                    VP_NPU_FAULT_NO_MODEL, VP_NPU_FAULT_BAD_REGISTER}) {
      CAPTURE(code);
      CHECK(faults[code] > 0);
    }
  });
}

TEST_CASE("registers: after any traffic the device recovers on a reset") {
  check_random_traffic("tile");
}

TEST_CASE("registers: it recovers with bursts in flight too") {
  check_random_traffic("at");
}

}  // namespace
}  // namespace vp_npu::test
