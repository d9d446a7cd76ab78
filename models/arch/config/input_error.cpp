#include "models/arch/config/input_error.hpp"

namespace vp_npu {
namespace {

std::string place_of(const Origin& origin) {
  std::string place;
  if (!origin.source.empty()) place += origin.source + ": ";
  if (!origin.key.empty()) {
    place += origin.key + (origin.value.empty() ? "" : " = " + origin.value) + ": ";
  }
  return place;
}

}  // namespace

InputError::InputError(const Origin& origin, const std::string& problem, const std::string& remedy)
    : std::runtime_error(place_of(origin) + problem + "; " + remedy) {}

}  // namespace vp_npu
