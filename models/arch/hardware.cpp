#include "models/arch/hardware.hpp"

#include <cmath>

#include "models/arch/dram_device.hpp"
#include "models/arch/isa/address_map.hpp"
#include "models/arch/power/energy_prices.hpp"

namespace vp_npu {
namespace {

void add_defaults(const std::vector<Parameter>& declared, Parameters& parameters) {
  for (const Parameter& parameter : declared) {
    parameters.values[parameter.name] = parameter.default_value;
  }
}

std::vector<Parameter> dram_parameters() {
  std::vector<std::string> devices;
  for (const DramDevice& device : dram_devices()) devices.emplace_back(device.name);
  return {
      Parameter::choice("device", devices, "the LPDDR generation and speed grade"),
      Parameter::integer("channels", 4, 1, kMostChannels, "channels of 16 bits"),
      Parameter::real("data_rate_mtps", 0, 0, 20000, "transfers a microsecond; 0 is the device's"),
      Parameter::real("pj_per_bit", 0, 0, 1e4, "energy of a transfer; 0 is the device's"),
      Parameter::real("capacity_gb", 16, 0.001, 4096, "GiB in all, whatever the channels"),
      Parameter::integer("queue_depth", 64, 1, 1024, "requests held at once on the at transport")};
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, kRoles.size()> kNames{
      "command_processor", "dma", "sram", "mac", "vector", "interconnect", "dram"};
  return kNames[static_cast<std::size_t>(role)];
}

std::vector<Parameter> role_parameters(Role role) {
  switch (role) {
    case Role::kDma:
      return {Parameter::integer("engines", 2, 1, 8, "DMA engines per core")};
    case Role::kSram:
      return {Parameter::integer("size_kb", 512, 1, 1 << 20, "KiB per core"),
              Parameter::integer("banks", 8, 1, 64, "banks per core")};
    case Role::kMac:
      return {Parameter::integer("rows", 64, 1, 1024, "inputs that the array sums at once"),
              Parameter::integer("cols", 64, 1, 1024, "outputs that the array works on at once")};
    case Role::kDram:
      return dram_parameters();
    default:
      return {};
  }
}

std::vector<Parameter> platform_parameters() {
  std::vector<Parameter> parameters{
      Parameter::integer("cores", 1, 1, kMaxCores, "NPU cores"),
      Parameter::real("clock_mhz", 1000, 1, 10000, "the NPU's clock"),
      Parameter::choice("transport", {"tile", "lt", "at"}, "how the NPU talks to memory"),
      Parameter::integer("lt.burst_bytes", 4096, 1, 1 << 20, "no burst crosses a multiple of this"),
      Parameter::flag("lt.dmi", true, "use DMI where the memory grants it"),
      Parameter::integer("lt.dmi_bytes_per_cycle", 32, 1, 65536, "the port's bandwidth under DMI"),
      Parameter::integer("at.burst_bytes", 256, 1, 4096, "the longest burst; a power of two"),
      Parameter::integer("at.outstanding", 32, 1, 1024, "bursts in flight at once"),
      Parameter::choice("at.end_response", {"call", "return"}, "how END_RESP reaches the memory"),
      Parameter::real("traffic.gbps", 0, 0, 1e4, "background traffic to the DRAM; 0 for none"),
      Parameter::integer("traffic.transfer_bytes", 4096, 1, 1 << 20, "the size of its transfers"),
      Parameter::real("traffic.write_share", 0, 0, 1, "the share of them that write"),
      Parameter::integer("traffic.range_mb", 32, 1, 1 << 20, "MiB that it uses, at the DRAM's end"),
      Parameter::integer("weight_cache.size_kb", 0, 0, 1 << 20, "a scratchpad shared by the cores"),
      Parameter::integer("weight_cache.bytes_per_cycle", 256, 1, 65536,
                         "for all transfers together"),
      Parameter::integer("link.latency_cycles", 16, 0, 100000,
                         "per transfer to or from another core or the weight cache"),
      Parameter::real("host.launch_us", 5, 0, 1e6, "host time to prepare one launch"),
      Parameter::real("host.interrupt_us", 2, 0, 1e6, "host time to take one interrupt"),
      Parameter::real("host.candidate_ns", 100, 0, 1e6, "host time to rank one token of a beam"),
      Parameter::real("host.gflops", 150, 1, 1e6, "for operators placed there; as `gpu.gflops`"),
      Parameter::real("host.kernel_us", 1, 0, 1e5, "per operator placed there"),
      Parameter::integer("host.local_kb", 1024, 1, 1 << 20, "KiB of cache that holds their tiles"),
      Parameter::real("host.poll_us", 100, 0.01, 1e6, "between polls, without token interrupts"),
      Parameter::real("host.load_gbps", 2, 0.001, 1e4, "at which storage gives a model's weights"),
      Parameter::real("gpu.gflops", 1500, 1, 1e6, "in fp16; twice that in int8, half in fp32"),
      Parameter::real("gpu.launch_us", 30, 0, 1e6, "per hand-over"),
      Parameter::real("gpu.kernel_us", 3, 0, 1e5, "per operator"),
      Parameter::integer("gpu.local_kb", 2048, 1, 1 << 20, "KiB of on-chip memory"),
      Parameter::real("gpu.pj_per_flop", 1.5, 0, 1e4, "energy of its arithmetic"),
      Parameter::real("gpu.active_mw", 800, 0, 1e6, "its other power, while it runs")};
  for (Parameter& parameter : power_parameters()) parameters.push_back(std::move(parameter));
  return parameters;
}

std::int64_t Hardware::sram_bytes() const {
  return (*this)[Role::kSram].parameters.integer("size_kb") * kKiB;
}

std::int64_t Hardware::weight_cache_bytes() const {
  return platform.integer("weight_cache.size_kb") * kKiB;
}

std::int64_t Hardware::weight_cache_bytes_per_cycle() const {
  return platform.integer("weight_cache.bytes_per_cycle");
}

std::int64_t Hardware::dram_bytes() const {
  return std::llround((*this)[Role::kDram].parameters.real("capacity_gb") * kGiB);
}

double Hardware::peak_dram_gbps() const {
  return peak_gbps((*this)[Role::kDram].parameters);
}

Component default_component(const ModelInfo& model) {
  Component component{model.name, {}};
  add_defaults(role_parameters(model.role), component.parameters);
  add_defaults(model.parameters, component.parameters);
  return component;
}

Hardware default_hardware(const Catalogue& catalogue) {
  Hardware hardware;
  add_defaults(platform_parameters(), hardware.platform);
  for (const ModelInfo& model : catalogue) {
    if (hardware[model.role].model.empty()) hardware[model.role] = default_component(model);
  }
  return hardware;
}

}  // namespace vp_npu
