// A rough estimate of silicon area, to rank designs. docs/hardware/sweeps.md has its prices.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace vp_npu {

using AreaPrices = std::map<std::string, double>;  // in square millimetres

constexpr double kHighestAreaPrice = 1e6;

AreaPrices usual_area_prices();

// `hardware` is a result's.
double area_mm2(const nlohmann::ordered_json& hardware, const AreaPrices& prices);

}  // namespace vp_npu
