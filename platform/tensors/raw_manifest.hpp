// tensors.json, which describes the files of a dump that have no header.
// docs/real-models/debugging.md lists its keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/tensors/stored_array.hpp"
#include "platform/tensors/tensor.hpp"

namespace vp_npu {

constexpr const char* kRawManifestName = "tensors.json";

struct RawTensor {
  TensorId id;
  StoredArray array;
};

// Checks each entry against its file's size. Throws InputError.
std::vector<RawTensor> read_raw_manifest(const std::filesystem::path& path,
                                         std::vector<std::string>& notices);

}  // namespace vp_npu
