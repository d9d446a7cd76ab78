// The stand-alone platform once more, made of nothing but the public interface.
// usage: twin FOLDER RESOLUTION_FS PROMPT STEPS [KEY=VALUE]...
#include <filesystem>
#include <sstream>
#include <vp_npu/dram.hpp>
#include <vp_npu/tokenizer.hpp>
#include <vp_npu/traces.hpp>

#include "bus.hpp"
#include "host.hpp"

#ifdef IS_OUTSIDE
#ifndef HAS_PARENTS_SYSTEMC
#error "vp_npu did not take the parent project's SystemC"
#endif
#if __has_include("models/npu/npu.hpp") || __has_include("firmware/driver.h")
#error "vp_npu's own folders are on the include path"
#endif
#endif

int sc_main(int argc, char** argv) {
  sc_core::sc_set_time_resolution(std::stod(argv[2]), sc_core::SC_FS);
  vp_npu::HardwareOptions options;
  vp_npu::RequestOptions inference;
  std::istringstream ids(argv[3]);
  for (std::string id; std::getline(ids, id, ',');) inference.prompt.push_back(std::stoul(id));
  inference.steps = std::stoul(argv[4]);
  for (const std::string& setting : std::vector<std::string>(argv + 5, argv + argc))
    (setting.rfind("hardware.", 0) == 0 ? options.settings : inference.settings).push_back(setting);
  options.moves_data = vp_npu::CompiledContext(argv[1]).has_weights();
  const auto hardware = vp_npu::HardwareDescription::load("mobile", options);

  vp_npu::Npu npu("npu", hardware);
  Host host("host", npu);
  Bus bus("bus");
  vp_npu::DramModule dram("dram", hardware, &npu);
  npu.mem.bind(bus.initiators);
  host.memory.bind(bus.initiators);
  bus.memory.bind(dram.port);
  vp_npu::Recorder recorder(npu, {"trace.vcd", "trace.perfetto.json", ""});

  const vp_npu::CompiledContext context(argv[1], hardware);
  context.load(Bus::kMemoryBase,
               [&](std::uint64_t address, const std::uint8_t* bytes, std::size_t length) {
                 dram.poke(address - Bus::kMemoryBase, bytes, length);
               });
  const vp_npu::Request request = context.request(Bus::kMemoryBase, inference);
  recorder.start_inference(request);
  sc_core::sc_spawn([&] { host.infer(request); });

  // A flush in mid-run must leave readable files, and no mark on the final ones.
  sc_core::sc_start(10, sc_core::SC_US);
  recorder.flush();
  for (const std::string name : {"trace.vcd", "trace.perfetto.json"})
    std::filesystem::copy_file(name, "flushed." + name);
  sc_core::sc_start();
  recorder.finish();
  recorder.write_result("result.json");
  const std::filesystem::path tokenizer = context.tokenizer_file();
  return tokenizer.empty() || vp_npu::Tokenizer(tokenizer).size() > 0 ? 0 : 1;
}
