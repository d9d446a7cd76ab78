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

struct InputError::Parts {
  Origin origin;
  std::string problem, remedy;
};

InputError::InputError(const Origin& origin, const std::string& problem, const std::string& remedy)
    : std::runtime_error(place_of(origin) + problem + "; " + remedy),
      parts_(std::make_shared<const Parts>(Parts{origin, problem, remedy})) {}

const Origin& InputError::origin() const {
  return parts_->origin;
}

InputError InputError::from(const std::string& source) const {
  return {{source, origin().key, origin().value}, parts_->problem, parts_->remedy};
}

}  // namespace vp_npu
