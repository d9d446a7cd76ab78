#include "models/arch/config/format_versions.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {

void check_format(const nlohmann::ordered_json& file, int known, const std::string& source) {
  const char* const rewrite = "check that it is the right file, or write it again";
  if (!file.contains("format")) throw InputError({source}, "it has no format version", rewrite);
  const nlohmann::ordered_json& format = file["format"];
  if (format == known) return;
  const Origin origin{source, "format", printable(format.dump())};
  if (!format.is_number_integer() || format < known)
    throw InputError(origin, "vp_npu has no such format", rewrite);
  throw InputError(origin,
                   fmt::format("a newer vp_npu wrote this, and this one reads format {}", known),
                   "update vp_npu, or write it again with this one");
}

}  // namespace vp_npu
