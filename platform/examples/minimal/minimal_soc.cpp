// The least that runs an NPU: a bus with a plain memory behind it, and a thread for the driver.
//   vp_npu compile --workload tiny.json --out tiny && minimal_soc tiny
#include <cstring>
#include <iostream>
#include <stdexcept>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>
#include <vp_npu/context.hpp>
#include <vp_npu/npu.hpp>
#include <vp_npu/traces.hpp>

constexpr std::uint64_t kMemoryBase = 0x1'2345'6000;

struct Soc : sc_core::sc_module {
  vp_npu::Npu npu;
  vp_npu::Recorder recorder{npu, {"trace.vcd", "trace.perfetto.json", ""}};
  std::vector<std::uint8_t> memory;
  tlm_utils::simple_initiator_socket<Soc> to_registers{"to_registers"};
  tlm_utils::simple_target_socket<Soc> from_npu{"from_npu"};
  sc_core::sc_signal<bool> irq{"irq"};

  Soc(const sc_core::sc_module_name& name, const vp_npu::HardwareDescription& hardware,
      std::size_t memory_bytes)
      : sc_module(name), npu("npu", hardware), memory(memory_bytes) {
    to_registers.bind(npu.regs);
    npu.mem.bind(from_npu);
    npu.irq.bind(irq);
    from_npu.register_b_transport(this, &Soc::serve_memory);
  }

  void serve_memory(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::uint64_t offset = payload.get_address() - kMemoryBase;
    const std::size_t length = payload.get_data_length();
    if (offset > memory.size() || length > memory.size() - offset)
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (payload.is_read()) std::memcpy(payload.get_data_ptr(), &memory[offset], length);
    if (payload.is_write()) std::memcpy(&memory[offset], payload.get_data_ptr(), length);
    delay += sc_core::sc_time(20 + length / 16.0, sc_core::SC_NS);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  bool write_memory(std::uint64_t address, const std::uint8_t* bytes, std::size_t length) {
    std::memcpy(&memory[address - kMemoryBase], bytes, length);
    return true;
  }

  std::uint32_t access(tlm::tlm_command command, std::uint32_t offset, std::uint32_t value) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));  // on a little-endian host
    payload.set_data_length(sizeof value);
    payload.set_streaming_width(sizeof value);
    sc_core::sc_time delay;
    to_registers->b_transport(payload, delay);
    sc_core::wait(delay);
    return value;
  }

  static Soc& of(void* soc) { return *static_cast<Soc*>(soc); }

  void infer(const vp_npu::Request& request) {
    const vp_npu_hooks hooks{
        this,
        [](void* soc, auto offset) { return of(soc).access(tlm::TLM_READ_COMMAND, offset, 0); },
        [](void* soc, auto offset, auto value) {
          of(soc).access(tlm::TLM_WRITE_COMMAND, offset, value);
        },
        [](void* soc, auto... arguments) { return of(soc).write_memory(arguments...); },
        [](void* soc) {
          if (!of(soc).irq.read()) sc_core::wait(of(soc).irq.posedge_event());
        }};
    const auto check = [this](vp_npu_status status) {
      if (status == VP_NPU_FAULTED) throw std::runtime_error(npu.last_fault()->detail);
      if (status != VP_NPU_OK) throw std::runtime_error(vp_npu_status_text(status));
    };
    const auto print = [](void* /*user*/, std::uint32_t /*job*/, std::uint32_t token) {
      std::cout << "token " << token << '\n';
    };
    vp_npu_device device;
    check(vp_npu_open(&device, &hooks));
    for (const auto& [entry, bytes, address] : request.phases()) {
      vp_npu_program program;
      check(vp_npu_load(&device, bytes.data(), bytes.size(), address, entry.c_str(), &program));
    }
    vp_npu_job job = request.job();
    const vp_npu_events events{nullptr, nullptr, print};
    check(vp_npu_infer(&device, &request.model(), &job, &events));
  }
};

int sc_main(int argc, char** argv) {
  if (argc != 2) throw std::invalid_argument("usage: minimal_soc FOLDER_OF_ARTEFACTS");
  const vp_npu::CompiledContext context(argv[1]);
  vp_npu::HardwareOptions options;
  options.moves_data = context.has_weights();
  Soc soc("soc", vp_npu::HardwareDescription::parse(context.hardware_json(), options),
          context.size_bytes());
  context.load(kMemoryBase, [&](auto... arguments) { soc.write_memory(arguments...); });

  const vp_npu::Request request = context.request(kMemoryBase);
  soc.recorder.start_inference(request);
  sc_core::sc_spawn([&] { soc.infer(request); });
  sc_core::sc_start();

  soc.recorder.finish();
  soc.recorder.write_result("result.json");
  soc.recorder.write_report("report.html");
  for (const char* key : {"/ttft_ms", "/total_ms", "/phases/prefill/mac_utilization"})
    std::cout << key << ' ' << soc.recorder.figure(key) << '\n';
  return 0;
}
