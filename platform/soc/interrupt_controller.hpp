// Gives each device's line a vector, and the host one line. Its registers take no time of their
// own: host.interrupt_us includes them.
#pragma once

#include <array>
#include <cstdint>
#include <systemc>
#include <tlm_utils/simple_target_socket.h>

namespace vp_npu {

class InterruptController : public sc_core::sc_module {
 public:
  enum Source : std::uint8_t { kNpu, kGpu, kSources };

  static constexpr std::uint32_t kPending = 0x00;  // a bit for each source, as in kEnable
  static constexpr std::uint32_t kEnable = 0x04;
  static constexpr std::uint32_t kClaim = 0x08;        // the lowest enabled, pending vector
  static constexpr std::uint32_t kFirstVector = 0x10;  // a word for each source
  static constexpr std::uint32_t kVectors = 256;
  static constexpr std::uint32_t kNoVector = UINT32_MAX;

  tlm_utils::simple_target_socket<InterruptController> port{"port"};
  std::array<sc_core::sc_in<bool>, kSources> lines{sc_core::sc_in<bool>("npu"),
                                                   sc_core::sc_in<bool>("gpu")};
  sc_core::sc_out<bool> irq{"irq"};

  explicit InterruptController(const sc_core::sc_module_name& name);

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  tlm::tlm_response_status access(bool writes, std::uint64_t offset, std::uint32_t& value);
  std::uint32_t pending() const;
  std::uint32_t claim() const;

  std::uint32_t enabled_ = 0;
  std::array<std::uint32_t, kSources> vectors_{kNpu, kGpu};
  sc_core::sc_event written_;
};

}  // namespace vp_npu
