// Times are worked out on paper: an instruction takes 2 ns to issue unless the test says otherwise.
#include "firmware/registers.h"
#include "firmware/stream_format.h"
#include "tests/support/catch.hpp"
#include "tests/unit/command_processor/control_rig.hpp"

namespace vp_npu::test {
namespace {

using Times = std::vector<std::int64_t>;
using Settings = std::map<std::string, std::int64_t>;

Times starts_on(const ControlRig& rig, QueueId queue) {
  Times starts;
  for (const ControlRig::Ran& command : rig.record.commands) {
    if (command.queue == queue) starts.push_back(command.start_ns);
  }
  return starts;
}

void run_once(ControlRig& rig, const std::string& code) {
  rig.simulate([&] { CHECK(rig.run(code) == VP_NPU_OK); });
}

// The launch that has just been rung must fault so, and the next one must run as on a new device.
void check_fault(ControlRig& rig, vp_npu_fault code, std::uint32_t offset,
                 const std::string& detail) {
  CHECK(rig.finish() == VP_NPU_FAULTED);
  CAPTURE(detail, rig.fault_detail());
  CHECK(rig.device.fault_code == code);
  CHECK(rig.device.fault_offset == offset);
  CHECK(contains(rig.fault_detail(), detail));
  CHECK(rig.tokens.empty());

  CHECK(rig.run("MATMUL m=10 signal=s1\nADD rows=10 wait=s1\nEND") == VP_NPU_OK);
  CHECK(rig.record.commands.size() == 2);
  CHECK(rig.record.end_ns == 22);
}

void check_fault(ControlRig& rig, const std::string& program, vp_npu_fault code,
                 std::size_t instruction, const std::string& detail) {
  const Bytes stream = ControlRig::stream_of(program + "\nEND");
  rig.launch(stream);
  check_fault(rig, code, ControlRig::offset_in(stream, instruction), detail);
}

// Rings the doorbell without the driver's checks.
void launch_unchecked(ControlRig& rig, const Bytes& stream, std::uint32_t entry = 0,
                      Address address = ControlRig::kStream) {
  std::copy(stream.begin(), stream.end(), rig.memory.begin());
  rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_LOAD_MODEL);
  const vp_npu_program program{address, entry};
  vp_npu_launch(&rig.device, &program, ControlRig::kParameters);
}

}  // namespace

TEST_CASE("command processor: a queue runs in order, and queues run side by side") {
  ControlRig rig;
  run_once(
      rig,
      "MATMUL m=100\nMATMUL m=10\nADD rows=30\nLOAD on=dma1 run_bytes=5\nWAIT\nADD rows=1\nEND");
  CHECK(starts_on(rig, kMacQueue) == Times{2, 102});
  CHECK(starts_on(rig, kVectorQueue) == Times{6, 114});
  CHECK(starts_on(rig, kFirstDmaQueue + 1) == Times{8});
  CHECK(rig.record.end_ns == 116);
  CHECK(rig.record.instructions == 7);
}

TEST_CASE("command processor: semaphores count, and a command waits for all of its own") {
  ControlRig rig;
  run_once(rig, R"(
      MATMUL m=10 wait=s1*2,s2 signal=s3*2
      LOAD run_bytes=20 signal=s1
      LOAD run_bytes=20 signal=s1
      SYNC on=dma1 signal=s2
      ADD rows=0 wait=s3
      ADD rows=5 wait=s3
      END)");
  CHECK(starts_on(rig, kMacQueue) == Times{44});
  CHECK(starts_on(rig, kVectorQueue) == Times{54, 54});
  const ControlRig::Ran& matmul = rig.record.commands.at(3);
  CHECK(matmul.blocked_ns == 42);
  CHECK(matmul.blocked_by == kFirstDmaQueue);
}

TEST_CASE("command processor: two buffers hide the loads behind the compute") {
  ControlRig rig;
  run_once(rig, R"(
      SYNC on=mac signal=s0*2
      LOOP_BEGIN count=5000
        LOAD run_bytes=60 wait=s0 signal=s1
        MATMUL m=100 wait=s1 signal=s0
      LOOP_END
      END)");
  CHECK(rig.record.end_ns == 6 + 60 + 5000 * 100);
}

TEST_CASE("command processor: registers are captured at issue") {
  ControlRig rig;
  run_once(rig, "LOOP_BEGIN count=3 index=@r2 first=1 step=1\nMATMUL m=r2*100\nLOOP_END\nEND");
  CHECK(starts_on(rig, kMacQueue) == Times{4, 104, 304});
}

TEST_CASE("command processor: a full queue holds back what follows for other engines") {
  ControlRig rig(Settings{{"queue_depth", 2}});
  run_once(rig, "MATMUL m=100\nMATMUL m=100\nMATMUL m=100\nADD rows=1\nEND");
  CHECK(starts_on(rig, kMacQueue) == Times{2, 102, 202});
  CHECK(starts_on(rig, kVectorQueue) == Times{106});
  CHECK(rig.record.commands.front().queue_depth == 1);
}

TEST_CASE("command processor: every instruction costs its issue") {
  ControlRig rig(Settings{{"issue_cycles", 7}});
  run_once(rig, "LOOP_BEGIN count=10000\nS_ADD result=@r2\nLOOP_END\nEND");
  CHECK(rig.record.instructions == 20002);
  CHECK(rig.record.end_ns == 7 * 20002);
}

TEST_CASE("command processor: launching an operator idles every engine, DMA too") {
  ControlRig rig(Settings{{"operator_cycles", 1000}});
  run_once(rig, ".in 1\nMATMUL m=100\nMATMUL m=100\n.in 2\nLOAD run_bytes=10\n.in 0\nEND");
  CHECK(starts_on(rig, kMacQueue) == Times{1002, 1102});
  CHECK(starts_on(rig, kFirstDmaQueue) == Times{2204});
  CHECK(rig.record.end_ns == 2214);
}

TEST_CASE("command processor: a loop is fetched again only if it overflows the buffer") {
  ControlRig rig(Settings{{"instruction_buffer_kb", 1}});
  rig.memory_ns = 50;
  const auto loop_of = [](int syncs) {
    std::string code = "LOOP_BEGIN count=10\n";
    for (int i = 0; i < syncs; ++i) code += "SYNC\n";
    return ControlRig::stream_of(code + "LOOP_END\nEND");
  };
  // The tables are fetched by themselves, and again as a part of the first 512-byte line.
  const std::int64_t tables = ControlRig::offset_in(loop_of(0), 0);
  rig.simulate([&] {
    const Bytes two_lines = loop_of(100);
    CHECK(rig.run(two_lines) == VP_NPU_OK);
    const std::int64_t before = rig.fetched_bytes();
    CHECK(before == tables + static_cast<std::int64_t>(two_lines.size()));
    CHECK(rig.record.end_ns == 2 * rig.record.instructions + 2 * 50);

    const Bytes four_lines = loop_of(230);
    CHECK(rig.run(four_lines) == VP_NPU_OK);
    CHECK(rig.fetched_bytes() - before ==
          tables + 10 * static_cast<std::int64_t>(four_lines.size()));
    CHECK(rig.record.end_ns == 2 * rig.record.instructions + 40 * 50);
  });
}

TEST_CASE("command processor: scalars go to and from system memory") {
  ControlRig rig;
  vp_npu_write64(rig.memory_at(ControlRig::kParameters), 0x00000005FFFFFFFF);
  run_once(rig, R"(
      S_LOAD result=@r2 a=r1 bytes=4
      S_LOAD result=@r3 a=r1 bytes=8
      S_STORE a=r1+8 b=r2+r3 bytes=8
      S_STORE a=r1+16 b=-1 bytes=4
      END)");
  CHECK(vp_npu_read64(rig.memory_at(ControlRig::kParameters + 8)) == 0x6FFFFFFFE);
  CHECK(vp_npu_read64(rig.memory_at(ControlRig::kParameters + 16)) == 0xFFFFFFFF);
}

TEST_CASE("command processor: an endless loop of scalar work lets the host run on") {
  ControlRig rig;
  rig.simulate([&] {
    rig.launch(ControlRig::stream_of("LOOP_BEGIN count=0x7fffffffffffffff\nLOOP_END\nEND"));
    ControlRig::sleep_ns(100000);
    CHECK(rig.read(VP_NPU_REG_STATUS) == (VP_NPU_STATUS_MODEL_LOADED | VP_NPU_STATUS_BUSY));
  });
}

TEST_CASE("command processor: a deadlock is a fault at the oldest blocked command") {
  ControlRig rig(Settings{{"queue_depth", 2}});
  rig.simulate([&] {
    check_fault(rig, "LOAD run_bytes=50 signal=s1\nADD wait=s2 signal=s3\nMATMUL wait=s3 signal=s2",
                VP_NPU_FAULT_DEADLOCK, 1, "vector waits for s2");
    // The signal is stuck behind a full queue.
    check_fault(rig, "ADD wait=s1\nADD\nADD\nMATMUL signal=s1", VP_NPU_FAULT_DEADLOCK, 0,
                "vector waits for s1");
    check_fault(rig, "ADD wait=s1\nWAIT\nWRITE_TOKEN\nMATMUL signal=s1", VP_NPU_FAULT_DEADLOCK, 0,
                "s1");
  });
}

TEST_CASE("command processor: a command that cannot run is a fault at its offset") {
  ControlRig rig;
  rig.simulate([&] {
    check_fault(rig, "LOAD run_bytes=50 signal=s1\nMATMUL m=-1 signal=s2\nADD wait=s2\nWRITE_TOKEN",
                VP_NPU_FAULT_OUT_OF_RANGE, 1, "MATMUL on mac: negative work");
    check_fault(rig, "ADD rows=-1\nS_DIV result=@r2", VP_NPU_FAULT_OUT_OF_RANGE, 0, "ADD");
    check_fault(rig, "WAIT\nS_DIV result=@r2", VP_NPU_FAULT_BAD_COMMAND, 1, "divisor");
    check_fault(rig, "LOAD on=dma2", VP_NPU_FAULT_BAD_COMMAND, 0, "no engine dma2");
    check_fault(rig, "S_STORE a=r1 bytes=9", VP_NPU_FAULT_BAD_COMMAND, 0, "4 or 8 bytes");
    check_fault(rig, "S_LOAD result=@r2 a=16 bytes=4", VP_NPU_FAULT_MEMORY_ERROR, 0,
                "4 bytes at 0x10");
  });
}

TEST_CASE("command processor: damage in memory is a fault") {
  ControlRig rig;
  const Bytes sound = ControlRig::stream_of("MATMUL m=100\nWAIT\nEND");
  const std::uint32_t wait = ControlRig::offset_in(sound, 1);
  const auto with = [&](std::size_t offset, std::uint8_t byte) {
    Bytes stream = sound;
    stream[offset] = byte;
    return stream;
  };
  rig.simulate([&] {
    launch_unchecked(rig, with(wait, 0));
    check_fault(rig, VP_NPU_FAULT_BAD_COMMAND, wait, "no opcode 0x00");
    launch_unchecked(rig, with(wait + 4, 3));
    check_fault(rig, VP_NPU_FAULT_BAD_COMMAND, wait, "no operator 3");
    launch_unchecked(rig, with(wait + 8, static_cast<std::uint8_t>(Opcode::kWait)));
    check_fault(rig, VP_NPU_FAULT_BAD_COMMAND, sound.size(), "without END");
    launch_unchecked(rig, with(VP_NPU_HEADER_MAGIC, 0));
    check_fault(rig, VP_NPU_FAULT_BAD_STREAM, 0, "not a command stream");
    launch_unchecked(rig, with(VP_NPU_HEADER_DMA_ENGINES, 3));
    check_fault(rig, VP_NPU_FAULT_BAD_STREAM, 0, "needs more");
    launch_unchecked(rig, sound, 1);
    check_fault(rig, VP_NPU_FAULT_BAD_STREAM, 0, "no entry point 1");
    launch_unchecked(rig, sound, 0, ControlRig::kMemoryEnd);
    check_fault(rig, VP_NPU_FAULT_MEMORY_ERROR, 0, "refused");
  });
}

}  // namespace vp_npu::test
