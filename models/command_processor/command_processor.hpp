#pragma once

#include <systemc>
#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/arch/hardware.hpp"
#include "models/command_processor/launch_control.hpp"

namespace vp_npu {

// The role that fetches a stream through `memory`, runs it on all cores and tells the probe.
class CommandProcessor : public sc_core::sc_module {
 public:
  static constexpr Role kRole = Role::kCommandProcessor;

  sc_core::sc_port<LaunchControl> control{"control"};
  tlm_utils::simple_initiator_socket<CommandProcessor> memory{"memory"};
  // Bound core by core, in the order of the queues. Commands go out as a CommandExtension.
  tlm_utils::multi_passthrough_initiator_socket<CommandProcessor> engines{"engines"};

 protected:
  explicit CommandProcessor(const sc_core::sc_module_name& name) : sc_module(name) {}
};

}  // namespace vp_npu
