// What a component model is built from, and how it offers itself to the registry.
#pragma once

#include <memory>
#include <utility>

#include "models/arch/model_declaration.hpp"

namespace sc_core {
class sc_module;
}

namespace vp_npu {

class Clock;
class Probe;

// All of these outlive the component.
struct ComponentContext {
  const Hardware& hardware;
  const Parameters& parameters;  // the model's own and its role's
  const Clock& clock;
  Probe& probe;
};

struct Implementation {
  using Factory = std::unique_ptr<sc_core::sc_module> (*)(const char* name,
                                                          const ComponentContext&);
  using CostHook = vp_npu::CostHook;

  ModelInfo info;
  Factory make;
  CostHook describe_costs;  // fills in the role's part of the compiler's cost model; may be empty
  bool is_built_in = false;
};

// `Module` derives from its role's class and is constructed from a name and a context.
template <class Module>
Implementation implement(std::string name, std::string summary,
                         std::vector<Parameter> parameters = {},
                         Implementation::CostHook describe_costs = {}) {
  return {{Module::kRole, std::move(name), std::move(summary), std::move(parameters), true, ""},
          [](const char* instance,
             const ComponentContext& context) -> std::unique_ptr<sc_core::sc_module> {
            return std::make_unique<Module>(instance, context);
          },
          std::move(describe_costs)};
}

template <class Module>
Implementation implement(const ModelDeclaration& model) {
  return implement<Module>(model.info.name, model.info.summary, model.info.parameters,
                           model.describe_costs);
}

}  // namespace vp_npu
