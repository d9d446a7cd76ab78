// A CPU that runs the C driver natively for one NPU, as fast as the stand-alone platform's host.
#pragma once

#include <stdexcept>
#include <string>
#include <systemc>
#include <tlm_utils/simple_initiator_socket.h>
#include <vector>
#include <vp_npu/context.hpp>
#include <vp_npu/npu.hpp>

class Host : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Host> memory{"memory"};

  Host(const sc_core::sc_module_name& name, vp_npu::Npu& npu) : sc_module(name), npu_(npu) {
    registers_.bind(npu.regs);
    npu.irq.bind(irq_);
  }

  // From a thread. Returns the new tokens.
  std::vector<std::uint32_t> infer(const vp_npu::Request& request) {
    const vp_npu_hooks hooks{this,         read_register,      write_register,
                             write_memory, wait_for_interrupt, nullptr,
                             before_launch};
    vp_npu_device device;
    check(vp_npu_open(&device, &hooks));
    for (const auto& [entry, bytes, address] : request.phases()) {
      vp_npu_program program;
      check(vp_npu_load(&device, bytes.data(), bytes.size(), address, entry.c_str(), &program));
    }
    vp_npu_job job = request.job();
    const vp_npu_events events{this, nullptr, take_token};
    tokens_.clear();
    check(vp_npu_infer(&device, &request.model(), &job, &events));
    return tokens_;
  }

 private:
  using Socket = tlm_utils::simple_initiator_socket<Host>;
  static constexpr double kLaunchUs = 5;
  static constexpr double kInterruptUs = 2;

  static Host& of(void* host) { return *static_cast<Host*>(host); }

  void check(vp_npu_status status) const {
    if (status == VP_NPU_FAULTED) throw std::runtime_error(npu_.last_fault()->detail);
    if (status != VP_NPU_OK) throw std::runtime_error(vp_npu_status_text(status));
  }

  static bool access(Socket& socket, tlm::tlm_command command, std::uint64_t address, void* bytes,
                     unsigned length) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(static_cast<unsigned char*>(bytes));
    payload.set_data_length(length);
    payload.set_streaming_width(length);
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    sc_core::wait(delay);
    return payload.is_response_ok();
  }

  // Registers are little-endian, as the simulating computer is taken to be.
  static std::uint32_t read_register(void* host, std::uint32_t offset) {
    std::uint32_t value = 0;
    access(of(host).registers_, tlm::TLM_READ_COMMAND, offset, &value, sizeof value);
    return value;
  }

  static void write_register(void* host, std::uint32_t offset, std::uint32_t value) {
    access(of(host).registers_, tlm::TLM_WRITE_COMMAND, offset, &value, sizeof value);
  }

  static bool write_memory(void* host, std::uint64_t address, const std::uint8_t* bytes,
                           std::size_t length) {
    std::vector<std::uint8_t> copy(bytes, bytes + length);  // a payload's data is never const
    return access(of(host).memory, tlm::TLM_WRITE_COMMAND, address, copy.data(), length);
  }

  static void wait_for_interrupt(void* host) {
    if (!of(host).irq_.read()) sc_core::wait(of(host).irq_.posedge_event());
    sc_core::wait(kInterruptUs, sc_core::SC_US);
  }

  static void before_launch(void* /*host*/) { sc_core::wait(kLaunchUs, sc_core::SC_US); }

  static void take_token(void* host, std::uint32_t /*job*/, std::uint32_t token) {
    of(host).tokens_.push_back(token);
  }

  const vp_npu::Npu& npu_;
  Socket registers_{"registers"};
  sc_core::sc_signal<bool> irq_{"irq"};
  std::vector<std::uint32_t> tokens_;
};
