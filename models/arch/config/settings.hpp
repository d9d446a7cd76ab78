// Files and --set as one thing: values by dotted key, each of which knows where it came from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/parameters.hpp"

namespace vp_npu {

// In rising precedence.
enum class Layer : std::uint8_t {
  kDefault,
  kWorkload,
  kModel,
  kHardwareFile,
  kCommandLine,
  kPrompt
};

struct Setting {
  std::string key;                      // as resolved; `origin.key` is what the user wrote
  std::optional<ParameterValue> value;  // none for null, a list or an empty object
  Origin origin;                        // its value is JSON text
  Layer layer = Layer::kDefault;
  std::string list;  // a list, as JSON text

  // null stands for a key that is left out.
  bool is_null() const { return origin.value == "null"; }
};

using Settings = std::vector<Setting>;
using Notices = std::vector<std::string>;

// Null if none has the key.
const Setting* find_setting(const Settings& settings, const std::string& key);

// The leaves of a JSON object, in order.
Settings parse_settings(const std::string& text, const std::string& source, Layer layer);
Settings read_settings(const std::filesystem::path& path, Layer layer);

constexpr const char* kSetSource = "--set";

// One KEY=VALUE of --set. A VALUE that is not JSON is text.
Settings parse_assignment(const std::string& assignment);

// A value that the program chose, because `source` left the key out.
Setting default_setting(const std::string& key, const std::optional<ParameterValue>& value,
                        const std::string& source);

std::string json_text(const ParameterValue& value);
std::string json_list(const std::vector<std::string>& texts);

// The settings as one nested JSON object.
std::string json_text(const Settings& settings);

}  // namespace vp_npu
