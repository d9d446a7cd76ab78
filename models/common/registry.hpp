// Component models by role and name.
#pragma once

#include <memory>
#include <vector>

#include "models/common/component.hpp"

namespace vp_npu {

class Registry {
 public:
  // The first model added for a role is its default. Throws InputError for a name that is taken,
  // and for parameters that no hardware file could set.
  void add(Implementation implementation);

  Catalogue catalogue() const;

  // The costs of the models that `hardware` chose. What a model leaves out comes from its role's
  // default.
  CostModel cost_model(const Hardware& hardware) const;

  // The model that `hardware` chose: one of this registry, or else of the hardware's plug-ins.
  Implementation chosen(Role role, const Hardware& hardware) const;

  // Builds the chosen model of the role class `Module`.
  template <class Module>
  std::unique_ptr<Module> make(const char* name, const Hardware& hardware, const Clock& clock,
                               Probe& probe) const {
    const ComponentContext context{hardware, hardware[Module::kRole].parameters, clock, probe};
    auto module = chosen(Module::kRole, hardware).make(name, context);
    return std::unique_ptr<Module>(static_cast<Module*>(module.release()));
  }

 private:
  // Null if there is none. An empty name stands for the role's default.
  const Implementation* find(Role role, const std::string& name) const;

  std::vector<Implementation> implementations_;
};

}  // namespace vp_npu
