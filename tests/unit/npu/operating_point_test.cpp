#include "models/arch/builtin/descriptions.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/npu/npu_rig.hpp"

namespace vp_npu::test {
namespace {

constexpr const char* kProduct =
    "MATMUL m=256 n=64 k=64 out.type=fp32 out.pitch=256 a.address=0x10000 a.type=int8 "
    "a.pitch=64 b.address=0x20000 b.type=int8 b.pitch=64\n";

std::string load_on(const std::string& engine) {
  return "LOAD run_bytes=100000 rows=1 planes=1 from.address=0x20000 on=" + engine + "\n";
}

TEST_CASE("an operating point stretches cycles until its launch ends") {
  NpuRig rig({{"power.operating_points", std::string("100%@1V, 25%@0.5V")}});
  rig.simulate([&] {
    CHECK(rig.run({kProduct}) == VP_NPU_OK);
    const std::int64_t full_speed_ns = rig.duration_ns(0, Opcode::kMatmul);
    CHECK(rig.run({std::string("SET_OPERATING_POINT a=1\n") + kProduct}) == VP_NPU_OK);
    CHECK(rig.duration_ns(0, Opcode::kMatmul) == 4 * full_speed_ns);
    CHECK(rig.commands.front().start_ns >= 10'000);  // power.switch_us
    CHECK(rig.run({kProduct}) == VP_NPU_OK);
    CHECK(rig.duration_ns(0, Opcode::kMatmul) == full_speed_ns);

    CHECK(rig.run({"SET_OPERATING_POINT a=2\n"}) == VP_NPU_FAULTED);
    CHECK(contains(rig.fault_detail(), "no operating point 2"));
  });
}

TEST_CASE("the DMA limit holds for all engines of all cores together") {
  NpuRig rig({{"cores", std::int64_t{2}}, {"power.switch_us", 0.0}});
  const std::string section = "SET_OPERATING_POINT b=1000\n" + load_on("dma0") + load_on("dma1");
  rig.simulate([&] {
    CHECK(rig.run({section, section}) == VP_NPU_OK);
    CHECK(rig.commands.back().end_ns == Approx(4 * 100'000).epsilon(0.01));  // a byte a nanosecond
  });
}

TEST_CASE("a launch faults before simulated time overflows") {
  NpuRig rig(default_hardware(builtin_catalogue()), /*moves_data=*/false, /*binds_reset=*/true);
  rig.simulate([&] {
    // 2^31 bytes at 1 MB/s take 2147 s, and 2^62 ps are 2147.5 times that.
    CHECK(rig.run({"SET_OPERATING_POINT b=1\nLOOP_BEGIN count=10000\n"
                   "LOAD run_bytes=4096 rows=0x80000 planes=1\nLOOP_END"}) == VP_NPU_FAULTED);
    CHECK(contains(rig.fault_detail(), "time is about to overflow"));
    CHECK(rig.commands.size() == 2148);
  });
}

}  // namespace
}  // namespace vp_npu::test
