// Component models by role and name.
#pragma once

#include <memory>
#include <vector>

#include "models/common/component.hpp"

namespace vp_npu {

class Registry {
 public:
  // The first model added for a role is its default.
  void add(Implementation implementation);

  Catalogue catalogue() const;

  // The costs of the models that `hardware` chose.
  CostModel cost_model(const Hardware& hardware) const;

  // Builds the model that `hardware` chose for the role class `Module`.
  template <class Module>
  std::unique_ptr<Module> make(const char* name, const Hardware& hardware, const Clock& clock,
                               Probe& probe) const {
    const ComponentContext context{hardware, hardware[Module::kRole].parameters, clock, probe};
    auto module = chosen(Module::kRole, hardware).make(name, context);
    return std::unique_ptr<Module>(static_cast<Module*>(module.release()));
  }

 private:
  const Implementation& chosen(Role role, const Hardware& hardware) const;

  std::vector<Implementation> implementations_;
};

}  // namespace vp_npu
