// Several cores, the link and the weight cache. On paper, a DMA command takes 16 cycles to set up
// and one for each 64 bytes. Core c's SRAM is at (c + 1) << 32, and the weight cache at 1 << 38.
#include <fmt/core.h>
#include <numeric>

#include "firmware/registers.h"
#include "models/arch/isa/address_map.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/npu/npu_rig.hpp"

namespace vp_npu::test {
namespace {

constexpr auto kData = static_cast<std::int64_t>(NpuRig::kData);

NpuRig::Settings cores(std::int64_t count, std::int64_t cache_kb = 0) {
  return {{"cores", count}, {"weight_cache.size_kb", cache_kb}};
}

std::string move(const std::string& head, std::int64_t from, std::int64_t to,
                 std::int64_t bytes = 64) {
  return fmt::format("{} run_bytes={} rows=1 planes=1 from.address={} to.address={}\n", head, bytes,
                     from, to);
}

Bytes counting(std::size_t count) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), 1);
  return bytes;
}

// The next launch must work.
void check_fault(NpuRig& rig, const std::vector<std::string>& sections, vp_npu_fault code,
                 const std::string& detail) {
  CHECK(rig.run(sections) == VP_NPU_FAULTED);
  CAPTURE(detail, rig.fault_detail());
  CHECK(rig.device.fault_code == code);
  CHECK(contains(rig.fault_detail(), detail));
  CHECK(rig.tokens.empty());
  CHECK(rig.run({"WAIT wait=s1\nWRITE_TOKEN a=5", "SYNC signal=s1"}) == VP_NPU_OK);
  CHECK(rig.tokens == NpuRig::Tokens{5});
}

}  // namespace

TEST_CASE("cores: bytes pass through every core's SRAM and the weight cache") {
  NpuRig rig(cores(16, 4));
  std::vector<std::string> sections{move("LOAD signal=s1", kData, weight_cache_address(64))};
  sections.push_back(move("COPY wait=s1 signal=s2", weight_cache_address(64), 128));
  for (int core = 2; core < 16; ++core) {
    const std::string head = fmt::format("COPY wait=s{} signal=s{}", core, core + 1);
    sections.push_back(move(head, core_address(core - 1, 128), core_address(core, 128)));
  }
  sections[0] += move("STORE wait=s16", core_address(15, 128), kData + 64);
  rig.simulate([&] {
    rig.poke(kData, counting(64));
    CHECK(rig.run(sections, "weight_cache_bytes=4096") == VP_NPU_OK);
    CHECK(rig.peek(kData + 64, 64) == counting(64));
    CHECK(rig.probe().counter("link.exchanged_bytes") == 15 * 64);
    CHECK(rig.probe().counter("weight_cache.read_bytes") == 64);
    CHECK(rig.probe().counter("weight_cache.write_bytes") == 64);
    CHECK(rig.run(sections, "weight_cache_bytes=4097") == VP_NPU_WRONG_HARDWARE);
  });
}

TEST_CASE("cores: a core's far address is its own SRAM, and copies may overlap across both forms") {
  NpuRig rig;
  rig.simulate([&] {
    rig.poke(kData, counting(64));
    CHECK(rig.run({move("LOAD", kData, 0) +
                   "COPY run_bytes=8 rows=8 planes=1 from.row_pitch=8 to.row_pitch=8 "
                   "to.address=0x100000008\n" +
                   move("STORE", 8, kData + 64)}) == VP_NPU_OK);
    CHECK(rig.peek(kData + 64, 64) == counting(64));
    CHECK(rig.duration_ns(0, Opcode::kCopy) == 16 + 1);
    CHECK(rig.probe().counter("link.exchanged_bytes") == 0);
  });
}

TEST_CASE("cores: FILL repeats its pattern from the start of each run") {
  NpuRig rig;
  rig.simulate([&] {
    CHECK(rig.run({"FILL run_bytes=6400 rows=1 planes=1 pattern=0x0707\n"
                   "FILL run_bytes=3 rows=2 planes=1 to.address=1 to.row_pitch=4 pattern=0x0201\n" +
                   move("STORE", 0, kData, 9)}) == VP_NPU_OK);
    CHECK(rig.peek(kData, 9) == Bytes{7, 1, 2, 1, 7, 1, 2, 1, 7});
    CHECK(rig.duration_ns(0, Opcode::kFill) == 16 + 100);
  });
}

TEST_CASE("cores: a far transfer pays the link's latency, and shares the weight cache") {
  NpuRig::Settings settings = cores(2, 1024);
  settings["link.latency_cycles"] = std::int64_t{30};
  settings["weight_cache.bytes_per_cycle"] = std::int64_t{32};
  NpuRig rig(settings);
  rig.simulate([&] {
    CHECK(rig.run({move("COPY", 0, core_address(1, 0), 6400)}) == VP_NPU_OK);
    CHECK(rig.duration_ns(0, Opcode::kCopy) == 16 + 100 + 30);

    const std::string read = move("COPY", weight_cache_address(0), 0, 32000);
    CHECK(rig.run({read}) == VP_NPU_OK);
    CHECK(rig.duration_ns(0, Opcode::kCopy) == 1000 + 30);
    CHECK(rig.run({read, read}) == VP_NPU_OK);
    CHECK(rig.commands.back().end_ns - rig.commands.front().start_ns == Approx(2030).margin(1));
  });
}

TEST_CASE("cores: a far transfer waits for the other core's banks") {
  NpuRig rig(cores(2));
  // A pitch of 512 bytes keeps to bank 0, which serves a word a cycle.
  const std::string column = " run_bytes=64 rows=1000 planes=1 to.row_pitch=512";
  rig.simulate([&] {
    // They start together, and then the lower core goes first.
    CHECK(rig.run({"WAIT wait=s1\nFILL" + column,
                   "WAIT signal=s1\nCOPY" + column +
                       " from.row_pitch=64 to.address=0x100000000"}) == VP_NPU_OK);
    CHECK(rig.duration_ns(0, Opcode::kFill) == 1016);
    // The FILL leaves it 16 words, and the other 984 go at its own pace of 1000 in 1016 cycles.
    CHECK(rig.duration_ns(1, Opcode::kCopy) == Approx(1016 + 1000 + 16).margin(1));
  });
}

TEST_CASE("cores: WAIT waits for its own queues, and the launch for every section") {
  NpuRig rig(cores(4));
  rig.simulate([&] {
    CHECK(rig.run({"WAIT\nSYNC", "FILL run_bytes=320000 rows=1 planes=1"}) == VP_NPU_OK);
    CHECK(rig.commands.size() == 2);
    CHECK(rig.commands.front().end_ns < 1000);
    CHECK(rig.duration_ns(1, Opcode::kFill) == 16 + 5000);
  });
}

TEST_CASE("cores: sequencers meet before one loads what another has stored") {
  NpuRig rig(cores(2));
  const std::string loop = "LOOP_BEGIN count=3 index=@r2 first=7 step=1\n";
  rig.simulate([&] {
    CHECK(rig.run({loop + R"(
                       WAIT signal=s0 wait=s1
                       S_LOAD result=@r3 a=r1+r2*4 bytes=4
                       WRITE_TOKEN a=r3
                       LOOP_END)",
                   loop + "FILL run_bytes=64000 rows=1 planes=1 pattern=r2\n" + R"(
                       STORE run_bytes=4 rows=1 planes=1 to.address=r1+r2*4
                       WAIT signal=s1 wait=s0
                       LOOP_END)"}) == VP_NPU_OK);
    CHECK(rig.tokens == NpuRig::Tokens{0x70007, 0x80008, 0x90009});
  });
}

TEST_CASE("cores: a deadlock is judged over the whole device, and a fault stops every core") {
  NpuRig rig(cores(3));
  rig.simulate([&] {
    check_fault(rig, {"SYNC wait=s1 signal=s2", "", "WAIT wait=s2\nSYNC signal=s1"},
                VP_NPU_FAULT_DEADLOCK, "core2.sequencer waits for s2");
    check_fault(rig, {"", "SYNC on=dma1 wait=s9"}, VP_NPU_FAULT_DEADLOCK, "core1.dma1 waits");
    check_fault(rig,
                {"LOOP_BEGIN count=0x7fffffffffffffff\nSYNC\nLOOP_END", "WAIT wait=s1\nWRITE_TOKEN",
                 "S_DIV result=@r2"},
                VP_NPU_FAULT_BAD_COMMAND, "divisor");
  });
}

TEST_CASE("cores: far addresses are for LOAD, STORE and COPY, and for memories that are there") {
  NpuRig rig(cores(2, 1));
  const std::int64_t other = core_address(1, 0);
  const std::vector<std::pair<std::string, std::string>> cases{
      {move("COPY", 0, core_address(2, 0)), "none of the 2 cores"},
      {move("COPY", -64, 0), "none of the 2 cores"},
      {move("STORE", core_address(1, 512 * 1024 - 63), kData), "in core 1, a read"},
      {move("LOAD", kData, weight_cache_address(1024 - 63)), "weight cache's 1024 bytes"},
      {move("FILL", 0, other), "only LOAD, STORE and COPY"},
      {move("GATHER index_limit=1", kData, other), "only LOAD, STORE and COPY"},
      {fmt::format("CONVERT rows=1 cols=1 out.type=int8 a.type=int8 a.address={}", other),
       "CONVERT on core0.vector"}};
  rig.simulate([&] {
    for (const auto& [code, detail] : cases)
      check_fault(rig, {code}, VP_NPU_FAULT_OUT_OF_RANGE, detail);
    check_fault(rig, {move("FILL pattern=65536", 0, 0)}, VP_NPU_FAULT_BAD_COMMAND, "16 bits");
  });
}

}  // namespace vp_npu::test
