// The one hardware description that the compiler and the models share.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/parameters.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {

enum class Role : std::uint8_t {
  kCommandProcessor,
  kDma,
  kSram,
  kMac,
  kVector,
  kInterconnect,
  kDram
};

constexpr std::array kRoles{Role::kCommandProcessor, Role::kDma,          Role::kSram, Role::kMac,
                            Role::kVector,           Role::kInterconnect, Role::kDram};

// The role's key in a hardware file.
std::string_view name_of(Role role);

// The parameters that every model of the role has, because the compiler or the platform needs them.
std::vector<Parameter> role_parameters(Role role);

// The parameters that belong to no role.
std::vector<Parameter> platform_parameters();

// One implementation of a role, as a user sees it. `parameters` come on top of the role's.
struct ModelInfo {
  Role role;
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  bool has_cost_formulas = true;
  std::string plugin;  // the library that it came from, if any
};

// The first model of each role is its default.
using Catalogue = std::vector<ModelInfo>;

struct Component {
  std::string model;
  Parameters parameters;
};

struct Hardware {
  std::string name;
  Parameters platform;
  std::array<Component, kRoles.size()> components;
  Origins origins;                   // by hardware key, such as "sram.size_kb"
  bool moves_data = false;           // a functional run; timing runs move no tensor bytes
  std::vector<std::string> plugins;  // libraries with more models, by absolute path

  const Component& operator[](Role role) const {
    return components[static_cast<std::size_t>(role)];
  }
  Component& operator[](Role role) { return components[static_cast<std::size_t>(role)]; }

  std::int64_t cores() const { return platform.integer("cores"); }
  double clock_mhz() const { return platform.real("clock_mhz"); }
  std::int64_t dma_engines() const { return (*this)[Role::kDma].parameters.integer("engines"); }
  std::int64_t mac_rows() const { return (*this)[Role::kMac].parameters.integer("rows"); }
  std::int64_t mac_cols() const { return (*this)[Role::kMac].parameters.integer("cols"); }
  std::int64_t sram_bytes() const;
  std::int64_t weight_cache_bytes() const;
  std::int64_t weight_cache_bytes_per_cycle() const;
  Cycles link_latency_cycles() const { return platform.integer("link.latency_cycles"); }
  std::int64_t dram_bytes() const;
  double peak_dram_gbps() const;
};

// Every role's default model, with default parameters.
Hardware default_hardware(const Catalogue& catalogue);

// `model` with its own and its role's default parameters.
Component default_component(const ModelInfo& model);

}  // namespace vp_npu
