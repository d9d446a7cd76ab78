// From PEFT's files to the image that a compiled model reads. Bad input is an InputError.
#pragma once

#include <cstdint>
#include <string>

#include "platform/runtime/device/model_source.hpp"

namespace vp_npu {

struct OpenedAdapter {
  std::string path;
  std::int64_t bytes = 0;
  WeightWriter write_image;  // unless the hardware is for timing only
};

OpenedAdapter open_adapter(const std::string& path, const OpenedModel& model,
                           const Hardware& hardware);

}  // namespace vp_npu
