// What stands behind a HardwareDescription, in a form that the compiler can read too.
#pragma once

#include <functional>
#include <memory>

#include "models/arch/config/plugin_list.hpp"
#include "models/arch/cost_model.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

class Registry;

struct DescribedHardware {
  Hardware hardware;
  Notices notices;
  Catalogue catalogue;  // with the models of the hardware's plug-ins
  std::function<CostModel(const Hardware&)> cost_model;
  std::shared_ptr<const Registry> registry;
  bool assumes_transport = false;
};

}  // namespace vp_npu
