#include "platform/sweep/area.hpp"

#include <nlohmann/json.hpp>

#include "models/arch/units.hpp"

namespace vp_npu {

AreaPrices usual_area_prices() {
  return {{"core", 0.15},    {"mac_cell", 0.0004}, {"vector_lane", 0.002}, {"dma_engine", 0.02},
          {"sram_mb", 0.45}, {"sram_bank", 0.004}, {"dram_channel", 0.9}};
}

double area_mm2(const nlohmann::ordered_json& hardware, const AreaPrices& prices) {
  // A swapped model need not have all of these keys.
  const auto count = [&](const char* section, const char* key) {
    return hardware.at(section).value(key, 0.0);
  };
  const double core = prices.at("core") +
                      prices.at("mac_cell") * count("mac", "rows") * count("mac", "cols") +
                      prices.at("vector_lane") * count("vector", "lanes") +
                      prices.at("dma_engine") * count("dma", "engines") +
                      prices.at("sram_mb") * count("sram", "size_kb") / kKiB +
                      prices.at("sram_bank") * count("sram", "banks");
  return hardware.at("cores").get<double>() * core +
         prices.at("sram_mb") * count("weight_cache", "size_kb") / kKiB +
         prices.at("dram_channel") * count("dram", "channels");
}

}  // namespace vp_npu
