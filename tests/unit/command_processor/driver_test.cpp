// The registers, and the C driver against them.
#include "firmware/driver.h"

#include <numeric>

#include "firmware/little_endian.h"
#include "firmware/parameter_block.h"
#include "firmware/registers.h"
#include "tests/support/catch.hpp"
#include "tests/unit/command_processor/control_rig.hpp"

namespace vp_npu::test {
namespace {

using Tokens = std::vector<std::uint32_t>;

constexpr std::uint32_t kLoaded = VP_NPU_STATUS_MODEL_LOADED;

Tokens counting_from(std::uint32_t first, std::size_t count) {
  Tokens tokens(count);
  std::iota(tokens.begin(), tokens.end(), first);
  return tokens;
}

void launch_and_sleep(ControlRig& rig, const std::string& code) {
  CHECK(rig.launch(ControlRig::stream_of(code)) == VP_NPU_OK);
  ControlRig::sleep_ns(1000);
}

}  // namespace

TEST_CASE("registers: they describe the device, keep addresses and refuse bad accesses") {
  ControlRig rig;
  rig.simulate([&] {
    CHECK(rig.device.cores == 1);
    CHECK(rig.device.sram_bytes == 512 * 1024);
    CHECK(rig.device.dma_engines == 2);
    CHECK(rig.read(VP_NPU_REG_STATUS) == 0);
    CHECK(rig.read(VP_NPU_REG_TOKEN) == 0);

    const auto addresses = {VP_NPU_REG_STREAM_ADDR_HI, VP_NPU_REG_STREAM_ADDR,
                            VP_NPU_REG_PARAM_ADDR, VP_NPU_REG_PARAM_ADDR_HI};
    for (const std::uint32_t offset : addresses) rig.write(offset, ~offset);
    for (const std::uint32_t offset : addresses) CHECK(rig.read(offset) == ~offset);

    CHECK(rig.access_is_accepted(Direction::kRead, VP_NPU_REG_DOORBELL, 4));
    CHECK_FALSE(rig.access_is_accepted(Direction::kWrite, VP_NPU_REG_STATUS, 4));
    CHECK_FALSE(rig.access_is_accepted(Direction::kRead, VP_NPU_REG_STATUS, 8));
    CHECK_FALSE(rig.access_is_accepted(Direction::kRead, VP_NPU_REG_STATUS + 1, 4));
    CHECK_FALSE(rig.access_is_accepted(Direction::kRead, VP_NPU_REGISTER_SPACE_BYTES - 4, 4));
  });
}

TEST_CASE("registers: the interrupt line is high while an enabled cause is pending") {
  ControlRig rig;
  rig.simulate([&] {
    rig.write(VP_NPU_REG_IRQ_ENABLE, 0);
    launch_and_sleep(rig, "WRITE_TOKEN a=7\nEND");
    CHECK(rig.read(VP_NPU_REG_STATUS) ==
          (kLoaded | VP_NPU_STATUS_DONE | VP_NPU_STATUS_TOKEN_READY));
    CHECK(rig.read(VP_NPU_REG_IRQ_STATUS) == (VP_NPU_IRQ_DONE | VP_NPU_IRQ_TOKEN_READY));
    CHECK_FALSE(rig.interrupt());

    rig.write(VP_NPU_REG_IRQ_ENABLE, VP_NPU_IRQ_ALL);
    CHECK(rig.interrupt());
    rig.write(VP_NPU_REG_IRQ_STATUS, VP_NPU_IRQ_ALL);
    CHECK(rig.read(VP_NPU_REG_IRQ_STATUS) == VP_NPU_IRQ_TOKEN_READY);
    CHECK(rig.interrupt());
    CHECK(rig.read(VP_NPU_REG_TOKEN) == 7);
    CHECK_FALSE(rig.interrupt());
  });
}

TEST_CASE("driver: it does not ring the doorbell of a busy device") {
  ControlRig rig;
  rig.simulate([&] {
    const std::string code = "WRITE_TOKEN a=7\nMATMUL m=5000\nEND";
    launch_and_sleep(rig, code);
    CHECK(rig.launch(ControlRig::stream_of(code)) == VP_NPU_BUSY);
    CHECK(rig.finish() == VP_NPU_OK);
    CHECK(rig.tokens == Tokens{7});
    ControlRig::sleep_ns(10000);
    CHECK(rig.read(VP_NPU_REG_STATUS) == (kLoaded | VP_NPU_STATUS_DONE));
  });
}

TEST_CASE("registers: a fault stays until the reset") {
  ControlRig rig;
  rig.simulate([&] {
    launch_and_sleep(rig, "WRITE_TOKEN\nBREAK a=1\nEND");
    CHECK(rig.interrupt());
    CHECK(rig.launch(ControlRig::stream_of("END")) == VP_NPU_BUSY);
    rig.write(VP_NPU_REG_DOORBELL, 0);
    CHECK(rig.read(VP_NPU_REG_STATUS) ==
          (kLoaded | VP_NPU_STATUS_FAULT | VP_NPU_STATUS_TOKEN_READY));
    CHECK(rig.read(VP_NPU_REG_FAULT_CODE) == VP_NPU_FAULT_BAD_COMMAND);

    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_RESET);
    CHECK(rig.read(VP_NPU_REG_STATUS) == kLoaded);
    CHECK(rig.read(VP_NPU_REG_FAULT_CODE) == VP_NPU_FAULT_NONE);
    CHECK_FALSE(rig.interrupt());
    CHECK(rig.run("END") == VP_NPU_OK);
  });
}

TEST_CASE("driver: a late host loses no token, because a full FIFO stalls the device") {
  ControlRig rig;
  rig.simulate([&] {
    launch_and_sleep(
        rig, "LOOP_BEGIN count=40 index=@r2 first=5 step=1\nWRITE_TOKEN a=r2\nLOOP_END\nEND");
    CHECK(rig.read(VP_NPU_REG_STATUS) ==
          (kLoaded | VP_NPU_STATUS_BUSY | VP_NPU_STATUS_TOKEN_READY));
    CHECK(rig.finish() == VP_NPU_OK);
    CHECK(rig.tokens == counting_from(5, 40));
    CHECK_FALSE(rig.interrupt());
  });
}

TEST_CASE("driver: the device finds the request and the prompt, which persist between launches") {
  ControlRig rig;
  const Tokens prompt = counting_from(70000, 101);  // more than the driver writes at once
  vp_npu_request request{
      0x1100000001, 0x2200000002, 0x3300000003, ControlRig::kParameters + 0x1000, 4, 5, 6, 101, 8};
  rig.simulate([&] {
    CHECK(vp_npu_prepare(&rig.device, ControlRig::kParameters, &request, prompt.data()) ==
          VP_NPU_OK);
    for (int launch = 0; launch < 2; ++launch) {
      CHECK(rig.run(R"(
          S_LOAD result=@r2 a=r1+136 bytes=8   # the prompt
          S_LOAD result=@r3 a=r1+144 bytes=4   # its length
          S_LOAD result=@r4 a=r1+148 bytes=4   # the position
          S_STORE a=r1+148 b=r4+r3 bytes=4
          LOOP_BEGIN count=r3 index=@r5 first=r2 step=4
            S_LOAD result=@r6 a=r5 bytes=4
            WRITE_TOKEN a=r6
          LOOP_END
          END)") == VP_NPU_OK);
      CHECK(rig.tokens == prompt);
    }
    const std::uint8_t* block = rig.memory_at(ControlRig::kParameters);
    CHECK(vp_npu_read64(block + VP_NPU_PARAM_WEIGHTS) == request.weights);
    CHECK(vp_npu_read64(block + VP_NPU_PARAM_ACTIVATIONS) == request.activations);
    CHECK(vp_npu_read32(block + VP_NPU_PARAM_FIRST_LAYER) == 4);
    CHECK(vp_npu_read32(block + VP_NPU_PARAM_LAYERS) == 5);
    CHECK(vp_npu_read32(block + VP_NPU_PARAM_STEPS) == 8);
    const std::uint8_t* sequence = block + VP_NPU_PARAM_SEQUENCE;
    CHECK(vp_npu_read64(sequence + VP_NPU_SEQUENCE_KV_CACHE) == request.kv_cache);
    CHECK(vp_npu_read32(sequence + VP_NPU_SEQUENCE_POSITION) == 6 + 2 * 101);

    request.prompt = ControlRig::kMemoryEnd - 400;
    CHECK(vp_npu_prepare(&rig.device, ControlRig::kParameters, &request, prompt.data()) ==
          VP_NPU_MEMORY_ERROR);
  });
}

TEST_CASE("driver: it loads entry points by name, and only sound streams that fit the device") {
  ControlRig rig;
  rig.simulate([&] {
    Bytes stream = ControlRig::stream_of("END\n.entry \"second\"\n.core\nWRITE_TOKEN a=2\nEND");
    vp_npu_program program{};
    const auto load = [&](const char* entry, Address address) {
      return vp_npu_load(&rig.device, stream.data(), stream.size(), address, entry, &program);
    };
    CHECK(load("second", ControlRig::kStream + 0x1040) == VP_NPU_OK);
    CHECK(vp_npu_launch(&rig.device, &program, ControlRig::kParameters) == VP_NPU_OK);
    CHECK(rig.finish() == VP_NPU_OK);
    CHECK(rig.tokens == Tokens{2});

    CHECK(load("sec", ControlRig::kStream) == VP_NPU_NO_SUCH_ENTRY);
    CHECK(load("seconds", ControlRig::kStream) == VP_NPU_NO_SUCH_ENTRY);
    CHECK(load("main", ControlRig::kMemoryEnd) == VP_NPU_MEMORY_ERROR);
    stream.back() ^= 1;
    CHECK(load("main", ControlRig::kStream) == VP_NPU_BAD_STREAM);
    CHECK(rig.run("END\n.needs sram_bytes=524288 dma_engines=2") == VP_NPU_OK);
    for (const char* code :
         {".needs sram_bytes=524289", ".needs dma_engines=3", ".core\n.needs cores=2"}) {
      CHECK(rig.run(code) == VP_NPU_WRONG_HARDWARE);
    }
  });
}

TEST_CASE("driver: it does not open a device of another kind") {
  const vp_npu_hooks hooks{nullptr, [](void*, std::uint32_t) { return UINT32_MAX; }};
  vp_npu_device device{};
  CHECK(vp_npu_open(&device, &hooks) == VP_NPU_NO_DEVICE);
}

}  // namespace vp_npu::test
