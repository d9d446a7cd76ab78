// The way from a socket to its target leads through five pointers. This goes it once.
#pragma once

#include <tlm>

namespace vp_npu {

class BlockingTarget {
 public:
  // Always with the same socket, once that is bound.
  template <class Socket>
  void b_transport(Socket& socket, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay,
                   int index = 0) {
    if (target_ == nullptr) target_ = socket[index];
    target_->b_transport(payload, delay);
  }

 private:
  tlm::tlm_blocking_transport_if<>* target_ = nullptr;
};

}  // namespace vp_npu
