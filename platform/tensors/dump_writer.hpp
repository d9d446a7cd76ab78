// Writes tensors as .npy files: tokens and positions as int32, masks as uint8, the rest as float32.
#pragma once

#include <filesystem>

#include "platform/tensors/tensor.hpp"

namespace vp_npu {

// Holds no data and no open file between calls. Failures to write are OutputErrors.
class DumpWriter {
 public:
  // Creates the folder, and deletes the files of an earlier dump in it, so that runs never mix.
  explicit DumpWriter(std::filesystem::path folder);

  // Adds rows to the tensor's file. Every part of a tensor must have the same columns.
  void append(const TensorId& id, const Tensor& tensor) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace vp_npu
