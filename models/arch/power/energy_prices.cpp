#include "models/arch/power/energy_prices.hpp"

#include <algorithm>

#include "models/arch/data_type.hpp"
#include "models/arch/dram_device.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {
namespace {

MacKind kind_of(DataType type) {
  if (is_integer(type)) return bits_of(type) <= 8 ? MacKind::kInt8 : MacKind::kInt16;
  return type == DataType::kFp32 ? MacKind::kFloat32 : MacKind::kFloat16;
}

}  // namespace

MacKind mac_kind(const Matmul& matmul) {
  return std::max(kind_of(static_cast<DataType>(matmul.a.type)), kind_of(unpacked_type(matmul)));
}

// The preset "mobile" has the sources of these values.
std::vector<Parameter> power_parameters() {
  const auto energy = [](const char* name, double value, const char* help) {
    return Parameter::real(name, value, 0, 1e6, help);
  };
  return {
      energy("power.mac_int8_pj", 0.10, "per product of integers of up to 8 bits"),
      energy("power.mac_int16_pj", 0.20, "per product with a 16-bit integer"),
      energy("power.mac_fp16_pj", 0.59, "per product with an fp16 or a bf16"),
      energy("power.mac_fp32_pj", 2.0, "per product with an fp32"),
      energy("power.vector_operation_pj", 0.59, "per step of an element in the vector unit"),
      energy("power.sram_byte_pj", 1.6, "per byte read or written"),
      energy("power.dram_activate_pj", 1000, "per row opened"),
      energy("power.dram_background_mw", 150, "of the whole DRAM, refresh included"),
      energy("power.static_mw_per_core", 20, "leakage and clocks, but for the next two"),
      energy("power.static_uw_per_mac", 10, "per multiplier of the arrays"),
      energy("power.static_mw_per_mb", 40, "per MiB of SRAM and weight cache"),
      energy("power.host_mw", 1000, "while the host works"),
      energy("power.platform_mw", 500, "the rest of the device, at all times"),
      {"power.operating_points",
       std::string("100%@0.80V, 80%@0.72V, 60%@0.65V, 40%@0.60V, 20%@0.55V"),
       "shares of clock_mhz and their voltages; energies are given at the first"},
      Parameter::real("power.switch_us", 10, 0, 1e6, "per SET_OPERATING_POINT"),
      Parameter::real("thermal.kelvin_per_watt", 4.5, 0.01, 1e4, "from the case to the air"),
      Parameter::real("thermal.joules_per_kelvin", 150, 0.01, 1e6, "the device's heat capacity"),
      Parameter::real("thermal.ambient_c", 25, -100, 200, "of the air, and of the case at first"),
      Parameter::real("thermal.limit_c", 45, -100, 200, "at which the device must slow down"),
      Parameter::real("thermal.duration_s", 1800, 1, 1e7, "of the sustained run")};
}

EnergyPrices energy_prices(const Hardware& hardware, std::int64_t point) {
  const std::vector<OperatingPoint> points = operating_points(hardware);
  const double voltage = points.at(point).volts / points.front().volts;
  const auto given = [&](const std::string& name) {
    return hardware.platform.real("power." + name);
  };
  const auto switched = [&](const std::string& name) { return given(name) * voltage * voltage; };

  EnergyPrices prices;
  for (std::size_t kind = 0; kind < kMacKindNames.size(); ++kind)
    prices.mac_pj[kind] = switched("mac_" + std::string(kMacKindNames[kind]) + "_pj");
  prices.vector_operation_pj = switched("vector_operation_pj");
  prices.sram_byte_pj = switched("sram_byte_pj");
  prices.dram_byte_pj = 8 * pj_per_bit(hardware[Role::kDram].parameters);
  prices.activate_pj = given("dram_activate_pj");
  prices.dram_background_mw = given("dram_background_mw");

  const auto cores = static_cast<double>(hardware.cores());
  const double multipliers = cores * hardware.mac_rows() * hardware.mac_cols();
  const double megabytes = (cores * hardware.sram_bytes() + hardware.weight_cache_bytes()) / kMiB;
  prices.npu_static_mw = voltage * (cores * given("static_mw_per_core") +
                                    multipliers * given("static_uw_per_mac") / 1e3 +
                                    megabytes * given("static_mw_per_mb"));
  return prices;
}

double traffic_power_mw(const Hardware& hardware) {
  return hardware.platform.real("traffic.gbps") * energy_prices(hardware).dram_byte_pj;
}

double least_power_mw(const Hardware& hardware) {
  const auto lowest = static_cast<std::int64_t>(operating_points(hardware).size()) - 1;
  return energy_prices(hardware, lowest).static_mw() + traffic_power_mw(hardware);
}

}  // namespace vp_npu
