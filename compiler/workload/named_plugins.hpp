// The plug-ins that a user named. Nothing else may make the program load code.
#pragma once

#include "compiler/workload/configuration.hpp"

namespace vp_npu {

// `catalogue` and the models of the plug-ins that --set names.
Catalogue with_set_plugins(const ConfigurationRequest& request, Catalogue catalogue);

// The same, and those of the request's hardware file, whose other keys are not checked.
Catalogue with_named_plugins(const ConfigurationRequest& request, Catalogue catalogue);

// The models with which a stored hardware description can be read again.
Catalogue with_plugins_for_stored(const std::string& resolved_hardware,
                                  const ConfigurationRequest& request, const Catalogue& catalogue);

}  // namespace vp_npu
