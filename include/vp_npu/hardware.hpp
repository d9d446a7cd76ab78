// The description from which an NPU and its DRAM are built. Link vp_npu::models.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {

class Registry;
struct DescribedHardware;

struct HardwareOptions {
  std::vector<std::string> settings;   // each KEY=VALUE, such as "mac.rows=32"
  bool moves_data = false;             // true computes real tokens, false only time
  const Registry* registry = nullptr;  // is copied; null stands for the built-in models
};

// Immutable, and cheap to copy. Bad input is an InputError.
class HardwareDescription {
 public:
  // Both start from the preset `mobile`. The transport is `lt` unless the file, the text or a
  // setting gives one; a preset's does not count.
  static HardwareDescription load(const std::string& preset_or_file = "mobile",
                                  const HardwareOptions& options = {});
  static HardwareDescription parse(const std::string& json, const HardwareOptions& options = {});

  bool moves_data() const;
  std::string json() const;                         // every key, resolved
  const std::vector<std::string>& notices() const;  // what was assumed or overridden

  const DescribedHardware& detail() const { return *detail_; }

 private:
  explicit HardwareDescription(std::shared_ptr<const DescribedHardware> detail)
      : detail_(std::move(detail)) {}

  std::shared_ptr<const DescribedHardware> detail_;
};

}  // namespace vp_npu
