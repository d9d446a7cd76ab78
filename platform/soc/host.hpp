// The host CPU: a thread that runs firmware natively, and whose every access goes over the bus.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <systemc>
#include <tlm_utils/simple_initiator_socket.h>

#include "firmware/driver.h"
#include "models/arch/hardware.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

class Clock;
class Probe;

class Host : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Host> bus{"bus"};
  sc_core::sc_in<bool> irq{"irq"};

  Host(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
       Probe& probe);

  // Simulates until `firmware` returns, and rethrows what it throws.
  void run(std::function<void()> firmware);
  // From any process: ends `run` with that exception.
  void abandon(std::exception_ptr failure);

  // The model of its own CPU has the last page of registers, and raises `done` after each stream.
  void attach_executor(const sc_core::sc_signal_in_if<bool>& done, bool follows_gpu);

  // For the firmware:
  vp_npu_hooks driver_hooks();
  vp_npu_hooks gpu_hooks();
  vp_npu_hooks executor_hooks();
  void set_npu_vector(std::uint32_t vector);
  const std::map<std::uint32_t, std::int64_t>& interrupts_taken() const { return interrupts_; }
  Picoseconds now() const;
  Picoseconds busy_time() const { return now() - asleep_; }

  // Takes no simulated time.
  void debug_access(Direction direction, Address address, std::uint8_t* bytes, std::int64_t length);

 private:
  void serve();
  template <Address Base, int Source>
  vp_npu_hooks hooks_for();
  std::uint32_t access_register(Direction direction, Address address, std::uint32_t value = 0);
  bool write_memory(Address address, const std::uint8_t* bytes, std::size_t length);
  // Sleeps until that source interrupts or, if it `polls`, until the next poll is due.
  void sleep(int source, bool polls);

  const Clock& clock_;
  Probe& probe_;
  sc_core::sc_time launch_time_;
  sc_core::sc_time interrupt_time_;
  sc_core::sc_time poll_time_;
  std::map<std::uint32_t, std::int64_t> interrupts_;  // by vector
  const sc_core::sc_signal_in_if<bool>* executed_ = nullptr;
  bool has_gpu_ = false;
  Picoseconds asleep_ = 0;
  std::function<void()> firmware_;
  sc_core::sc_event started_;
  std::exception_ptr failure_;
};

}  // namespace vp_npu
