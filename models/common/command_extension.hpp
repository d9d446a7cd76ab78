// How the command processor hands a command to an engine.
#pragma once

#include <optional>
#include <tlm>

#include "models/arch/fault.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

// Rides on a TLM_IGNORE_COMMAND payload. The command has finished when b_transport has returned
// and its annotated delay has passed. The delay is zero on the way in; the engine may wait.
struct CommandExtension : tlm::tlm_extension<CommandExtension> {
  const Command* command = nullptr;
  Work work;                         // zero on the way in, filled in by the engine
  std::optional<DeviceFault> fault;  // set along with an error response

  tlm::tlm_extension_base* clone() const override { return new CommandExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const CommandExtension&>(other);
  }
};

}  // namespace vp_npu
