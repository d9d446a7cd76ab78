// The C driver's handles for the NPU and its helpers, with its statuses as messages.
#pragma once

#include <optional>
#include <string>

#include "compiler/context.hpp"
#include "firmware/generate.h"
#include "models/arch/units.hpp"

namespace vp_npu {

class Soc;

// All but the constructor must run in a thread.
class Drivers {
 public:
  explicit Drivers(Soc& soc);
  explicit Drivers(const vp_npu_hooks& hooks) : hooks_(hooks) {}
  Drivers(const Drivers&) = delete;
  Drivers& operator=(const Drivers&) = delete;

  // Opens the devices when first asked.
  vp_npu_device& npu();
  bool has_gpu() const { return gpu_hooks_.has_value(); }

  // Both throw InputError for streams that do not suit the hardware.
  void check_streams(const Context& context);
  void load_streams(const Context& context, Address base);

  static bool is_fault(vp_npu_status status) {
    return status == VP_NPU_FAULTED || status == VP_NPU_GPU_FAULTED ||
           status == VP_NPU_HOST_FAULTED;
  }
  // For people. `phase` is the one that was launched last.
  std::string explain(vp_npu_status status, const std::string& phase) const;
  // Throws std::runtime_error unless all is well.
  static void require(vp_npu_status status, const char* action);

 private:
  template <class Visit>
  void each_stream(const Context& context, Visit visit);

  Soc* soc_ = nullptr;  // which knows more of a fault than the registers tell
  vp_npu_hooks hooks_;
  std::optional<vp_npu_hooks> gpu_hooks_, host_hooks_;
  bool is_open_ = false;
  vp_npu_device npu_{}, gpu_{}, host_{};
};

}  // namespace vp_npu
