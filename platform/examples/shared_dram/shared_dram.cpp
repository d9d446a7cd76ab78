// Two NPUs and a display share one DRAM. Each NPU runs its own copy of a context on its own prompt,
// and has its own result and traces.
//   vp_npu compile --workload tiny.json --out tiny && shared_dram tiny 8
#include <array>
#include <iostream>
#include <vp_npu/dram.hpp>
#include <vp_npu/traces.hpp>
#include <vp_npu/traffic.hpp>

#include "bus.hpp"
#include "host.hpp"

namespace {

struct Node : sc_core::sc_module {
  vp_npu::Npu npu;
  Host host{"host", npu};
  vp_npu::Recorder recorder{npu, {file(".vcd"), file(".perfetto.json"), ""}};
  std::vector<std::uint32_t> tokens;

  Node(const sc_core::sc_module_name& name, const vp_npu::HardwareDescription& hardware, Bus& bus)
      : sc_module(name), npu("npu", hardware) {
    npu.mem.bind(bus.initiators);
    host.memory.bind(bus.initiators);
  }

  std::string file(const char* ending) const { return name() + std::string(ending); }

  void start(const vp_npu::Request& request) {
    recorder.start_inference(request);
    sc_core::sc_spawn([this, request] { tokens = host.infer(request); });
  }

  void report() {
    recorder.finish();
    recorder.write_result(file(".result.json"));
    std::cout << name() << ": " << recorder.figure("/total_ms") << " ms, tokens";
    for (const std::uint32_t token : tokens) std::cout << ' ' << token;
    std::cout << '\n';
  }
};

}  // namespace

int sc_main(int argc, char** argv) {
  if (argc != 3) throw std::invalid_argument("usage: shared_dram FOLDER_OF_ARTEFACTS TRAFFIC_GBPS");
  const vp_npu::CompiledContext context(argv[1]);
  vp_npu::HardwareOptions options;
  options.moves_data = context.has_weights();
  const auto hardware = vp_npu::HardwareDescription::parse(context.hardware_json(), options);

  Bus bus("bus");
  vp_npu::DramModule dram("dram", hardware);
  bus.memory.bind(dram.port);
  Node left("left", hardware, bus);
  Node right("right", hardware, bus);
  const std::array nodes{&left, &right};

  // The DRAM has a third for each NPU, and one for the display.
  const std::uint64_t share_bytes = dram.size_bytes() / 3 / 4096 * 4096;
  if (context.size_bytes() > share_bytes) throw std::length_error("the DRAM is too small for two");
  vp_npu::TrafficPattern pattern;
  pattern.gbps = std::stod(argv[2]);
  pattern.base = Bus::kMemoryBase + 2 * share_bytes;
  vp_npu::TrafficModule display("display", hardware, pattern);
  display.mem.bind(bus.initiators);

  sc_core::sc_trace_file* waves = sc_core::sc_create_vcd_trace_file("soc");
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const std::uint64_t base = Bus::kMemoryBase + index * share_bytes;
    context.load(base, [&](std::uint64_t address, const std::uint8_t* bytes, std::size_t length) {
      dram.poke(address - Bus::kMemoryBase, bytes, length);
    });
    vp_npu::RequestOptions inference;
    if (index == 1) inference.prompt = {5, 4, 3};
    nodes[index]->start(context.request(base, inference));
    nodes[index]->recorder.trace(waves);
  }
  sc_core::sc_start();
  sc_core::sc_close_vcd_trace_file(waves);

  for (Node* node : nodes) node->report();
  std::cout << "display: " << display.counters().at("traffic.read_bytes") << " bytes\n";
  return 0;
}
