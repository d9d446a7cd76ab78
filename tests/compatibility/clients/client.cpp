// Clients of the C++ libraries, for the folder of stored files.
// usage: frozen_client platform|application PROMPT
#include <iostream>
#include <stdexcept>
#include <tlm_utils/simple_initiator_socket.h>
#include <vp_npu/compiler.hpp>
#include <vp_npu/context.hpp>
#include <vp_npu/device.hpp>
#include <vp_npu/dram.hpp>
#include <vp_npu/npu.hpp>
#include <vp_npu/tokenizer.hpp>
#include <vp_npu/traces.hpp>

#include "firmware.h"

namespace {

constexpr std::uint64_t kBase = 0x10000;
constexpr std::uint32_t kSteps = 6;

struct Platform : sc_core::sc_module {
  vp_npu::Npu npu;
  vp_npu::DramModule dram;
  tlm_utils::simple_initiator_socket<Platform> host{"host"};
  sc_core::sc_signal<bool> irq{"irq"}, reset{"reset"};

  Platform(const sc_core::sc_module_name& name, const vp_npu::HardwareDescription& hardware)
      : sc_module(name), npu("npu", hardware), dram("dram", hardware, &npu) {
    host.bind(npu.regs);
    npu.mem.bind(dram.port);
    npu.irq.bind(irq);
    npu.reset.bind(reset);
  }

  std::uint32_t access(tlm::tlm_command command, std::uint32_t offset, std::uint32_t value) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
    payload.set_data_length(sizeof value);
    sc_core::sc_time delay;
    host->b_transport(payload, delay);
    sc_core::wait(delay);
    return value;
  }

  static Platform& of(void* self) { return *static_cast<Platform*>(self); }

  vp_npu_hooks hooks() {
    return {
        this,
        [](void* self, auto offset) { return of(self).access(tlm::TLM_READ_COMMAND, offset, 0); },
        [](void* self, auto... word) { of(self).access(tlm::TLM_WRITE_COMMAND, word...); },
        [](void* self, auto... piece) { return of(self).dram.poke(piece...), true; },
        [](void* self) {
          if (!of(self).irq.read()) sc_core::wait(of(self).irq.posedge_event());
        }};
  }
};

// Npu, DramModule, CompiledContext, Recorder and Tokenizer, around the C firmware.
void run_platform(const std::string& prompt) {
  vp_npu::HardwareOptions options;
  options.moves_data = true;
  const auto hardware = vp_npu::HardwareDescription::load("hardware.json", options);
  Platform platform("platform", hardware);
  vp_npu::Recorder recorder(platform.npu, {"trace.vcd", "trace.json", ""});

  const vp_npu::CompiledContext context("context", hardware);
  const vp_npu::Tokenizer tokenizer(context.tokenizer_file());
  context.load(kBase, [&](auto... piece) { platform.dram.poke(piece...); });
  const vp_npu::Request request = context.request(kBase, {tokenizer.encode(prompt), kSteps});
  std::vector<firmware_stream> streams;
  for (const vp_npu::PhaseStream& phase : request.phases())
    streams.push_back({phase.entry.c_str(), phase.bytes.data(), phase.bytes.size(), phase.address});

  vp_npu::TokenIds tokens(kSteps);
  const char* failure = "the firmware never returned";
  recorder.start_inference(request);
  sc_core::sc_spawn([&] {
    const vp_npu_hooks hooks = platform.hooks();
    failure =
        firmware_infer(&hooks, streams.data(), &request.model(), request.job(), tokens.data());
  });
  sc_core::sc_start();
  if (failure != nullptr) throw std::runtime_error(failure);

  recorder.finish();
  recorder.write_result("embedded.json");
  recorder.write_report("embedded.html");
  std::cout << tokenizer.decode(tokens) << '\n' << recorder.figure("/total_ms") << '\n';
}

// Device, with two turns, and the compiler.
void run_application(const std::string& prompt) {
  vp_npu::Device device;
  device.set_model_config({"context"});
  device.load_model();
  device.enable_kv_cache();
  vp_npu::InferenceRequest request;
  request.prompt = prompt;
  request.n_predict = kSteps;
  request.on_token = [](std::uint32_t /*token*/, const std::string& text) { std::cout << text; };
  device.infer(request);
  request.on_token = nullptr;
  std::cout << "\ncached " << device.infer(request).cached_tokens << '\n';
  device.unload_model();

  vp_npu::CompileOptions options;
  options.workload = "workload.json";
  options.hardware = "hardware.json";
  options.settings = {"decode.max_new_tokens=3"};
  for (const std::string& notice : vp_npu::compile_to_folder(options, "compiled"))
    std::cerr << notice << '\n';
}

}  // namespace

int sc_main(int argc, char** argv) {
  if (argc != 3) return 2;
  try {
    std::string(argv[1]) == "platform" ? run_platform(argv[2]) : run_application(argv[2]);
  } catch (const vp_npu::InputError& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
