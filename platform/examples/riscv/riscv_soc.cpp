// An NPU whose driver runs as RV32 machine code.
//   vp_npu compile --workload tiny.json --out tiny && riscv_soc tiny
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <tlm_utils/simple_target_socket.h>
#include <vp_npu/context.hpp>
#include <vp_npu/dram.hpp>
#include <vp_npu/npu.hpp>

#include "cpu.hpp"
#include "firmware/board.h"

namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::uint64_t kContextBase = 0x1000;

// What a boot loader would leave in the core's RAM.
Bytes boot_ram(const vp_npu::Request& request) {
  const vp_npu_model& model = request.model();
  if (request.phases().size() != 2 || model.batch != 1 || model.cache_in_sram)
    throw std::invalid_argument("this firmware needs a decode stream for one sequence in DRAM");
  std::ifstream file(FIRMWARE_IMAGE, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " FIRMWARE_IMAGE);
  Bytes ram(BOARD_RESET);
  ram.insert(ram.end(), std::istreambuf_iterator<char>(file), {});
  ram.resize(BOARD_BOOT_INFO + sizeof(boot_info));
  const auto append = [&](const auto& values) {
    const auto address = static_cast<std::uint32_t>(ram.size());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
    ram.insert(ram.end(), bytes, bytes + values.size() * sizeof values[0]);
    return address;
  };
  const vp_npu_job job = request.job();
  boot_info boot{model, job.sampling, append(request.prompt()), job.prompt_tokens, job.n_predict};
  boot.prefill = append(request.phases()[0].bytes);
  boot.prefill_bytes = request.phases()[0].bytes.size();
  boot.decode = append(request.phases()[1].bytes);
  boot.decode_bytes = request.phases()[1].bytes.size();
  if (ram.size() > BOARD_RAM_BYTES) throw std::invalid_argument("the streams outgrow the RAM");
  std::memcpy(&ram[BOARD_BOOT_INFO], &boot, sizeof boot);
  ram.resize(BOARD_RAM_BYTES);
  return ram;
}

struct Soc : sc_core::sc_module {
  Cpu cpu;
  vp_npu::Npu npu;
  vp_npu::DramModule dram;
  tlm_utils::simple_target_socket<Soc> from_cpu{"from_cpu"};
  tlm_utils::simple_initiator_socket<Soc> to_registers{"to_registers"};
  sc_core::sc_signal<bool> irq{"irq"};
  int exit_status = 1;

  Soc(const sc_core::sc_module_name& name, const vp_npu::HardwareDescription& hardware, Bytes ram)
      : sc_module(name),
        cpu("cpu", std::move(ram), BOARD_RESET),
        npu("npu", hardware),
        dram("dram", hardware) {
    cpu.bus.bind(from_cpu);
    cpu.irq.bind(irq);
    to_registers.bind(npu.regs);
    npu.mem.bind(dram.port);
    npu.irq.bind(irq);
    from_cpu.register_b_transport(this, &Soc::route);
  }

  void route(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::uint64_t address = payload.get_address();
    const std::uint8_t* bytes = payload.get_data_ptr();
    if (address - BOARD_NPU < VP_NPU_REGISTER_SPACE_BYTES) {
      payload.set_address(address - BOARD_NPU);
      return to_registers->b_transport(payload, delay);
    }
    if (!payload.is_write()) return payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    if (address - BOARD_DRAM < BOARD_DRAM_BYTES) {
      dram.poke(address - BOARD_DRAM, bytes, payload.get_data_length());
    } else if (address == BOARD_CONSOLE) {
      std::cout.put(static_cast<char>(*bytes));
    } else if (address == BOARD_POWER_OFF) {
      exit_status = *bytes;
      sc_core::sc_pause();
    } else {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
  }
};

}  // namespace

int sc_main(int argc, char** argv) {
  if (argc != 2) throw std::invalid_argument("usage: riscv_soc FOLDER_OF_ARTEFACTS");
  const vp_npu::CompiledContext context(argv[1]);
  vp_npu::HardwareOptions options;
  options.moves_data = context.has_weights();
  Soc soc("soc", vp_npu::HardwareDescription::parse(context.hardware_json(), options),
          boot_ram(context.request(kContextBase)));
  context.load(kContextBase, [&](auto... arguments) { soc.dram.poke(arguments...); });
  sc_core::sc_start();

  std::cout << std::fixed << std::setprecision(1) << soc.cpu.instructions << " instructions, "
            << soc.cpu.interrupts << " interrupts, asleep for " << soc.cpu.asleep_s * 1e6
            << " us of " << sc_core::sc_time_stamp().to_seconds() * 1e6 << '\n';
  return soc.exit_status;
}
