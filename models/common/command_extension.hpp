// How the command processor hands a command to an engine.
#pragma once

#include <optional>
#include <tlm>

#include "models/arch/fault.hpp"
#include "models/arch/isa/prepared_instruction.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

struct CommandExtension;

// A command whose end later transfers may still delay.
class UnsettledCommand {
 public:
  // For each time that the last delay has passed. Gives the next one, and clears
  // `extension.unsettled` if that is the last.
  virtual sc_core::sc_time time_left(CommandExtension& extension) = 0;

 protected:
  ~UnsettledCommand() = default;
};

// Rides on a TLM_IGNORE_COMMAND payload. The command has finished when b_transport has returned
// and its annotated delay has passed. The delay is zero on the way in; the engine may wait.
struct CommandExtension : tlm::tlm_extension<CommandExtension> {
  const Command* command = nullptr;
  // Only among the built-in models. An engine then sets `unsettled` instead of waiting.
  bool must_not_wait = false;
  UnsettledCommand* unsettled = nullptr;
  Kinship kinship;                   // also among the built-in models alone
  Work work;                         // filled in by the engine
  std::optional<DeviceFault> fault;  // set along with an error response

  tlm::tlm_extension_base* clone() const override { return new CommandExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const CommandExtension&>(other);
  }
};

}  // namespace vp_npu
