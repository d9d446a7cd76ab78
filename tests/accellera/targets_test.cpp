// The NPU runs a model from each of Accellera's example targets.
#define REPORT_DEFINE_GLOBALS
#include <at_target_1_phase.h>
#include <at_target_2_phase.h>
#include <at_target_4_phase.h>
#include <at_target_ooo_2_phase.h>
#include <lt_dmi_target.h>
#include <lt_synch_target.h>
#include <lt_target.h>

#include "tests/accellera/reporting.hpp"
#include "tests/system/npu_bench.hpp"
#include "tests/unit/transport/port_rig.hpp"

namespace vp_npu::test::transport {
namespace {

sc_core::sc_time ns(double count) {
  return {count, sc_core::SC_NS};
}

template <class Target, class... More>
void check_npu_on(const std::string& transport, const More&... more) {
  OurDram ours;
  NpuBench expected({}, ours.module->port);
  Target target("target", 1, "socket", NpuBench::kMemoryBytes, 4, ns(10), ns(50), ns(30), more...);
  NpuBench bench({"hardware.transport=" + transport}, target.m_memory_socket);
  simulate_without_reports();
  CHECK(bench.outcome.tokens.size() == 3);
  CHECK(bench.outcome.tokens == expected.outcome.tokens);
  CHECK((bench.outcome.logits == expected.outcome.logits));
  check_clean(bench.monitor);
}

TEST_CASE("The NPU runs from Accellera's lt target", "[accellera]") {
  check_npu_on<lt_target>("lt");
}

TEST_CASE("The NPU runs from Accellera's synchronising lt target", "[accellera]") {
  tlm::tlm_global_quantum::instance().set(ns(1000));
  check_npu_on<lt_synch_target>("lt");
}

TEST_CASE("The NPU runs from Accellera's DMI target", "[accellera]") {
  // It grants DMI from the first time on, for as long as the second.
  check_npu_on<lt_dmi_target>("lt", ns(10000), ns(20000));
}

TEST_CASE("The NPU runs from Accellera's 1-phase target", "[accellera]") {
  check_npu_on<at_target_1_phase>("at");
}

TEST_CASE("The NPU runs from Accellera's 2-phase target", "[accellera]") {
  check_npu_on<at_target_2_phase>("at");
}

TEST_CASE("The NPU runs from Accellera's 4-phase target", "[accellera]") {
  check_npu_on<at_target_4_phase>("at");
}

TEST_CASE("The NPU runs from Accellera's out-of-order target", "[accellera]") {
  check_npu_on<at_target_ooo_2_phase>("at");
}

}  // namespace
}  // namespace vp_npu::test::transport
