// A folder of dumped tensors, ours or another runtime's: .npy files under our names, and the files
// that its tensors.json describes. Every failure is an InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/tensors/stored_array.hpp"
#include "platform/tensors/tensor.hpp"

namespace vp_npu {

constexpr const char* kDumpFolder = "dump";  // within a run's output folder

// Has the version of our names and shapes. Other programs' dumps need none.
constexpr const char* kDumpFormatFile = "dump.json";

class DumpFolder {
 public:
  // Checks every file's header and size. A folder without tensors is refused.
  explicit DumpFolder(std::filesystem::path folder);

  const std::filesystem::path& path() const { return folder_; }

  // About files that were not recognised.
  const std::vector<std::string>& notices() const { return notices_; }

  // In the order of execution.
  std::vector<TensorId> ids() const;
  bool contains(const TensorId& id) const { return arrays_.count(id) > 0; }

  // Step 0's tokens; empty if the folder lacks them.
  std::vector<std::int32_t> prompt() const;

  // The tokens of steps 1, 2 and so on, up to the first step that has none.
  std::vector<std::int32_t> decode_tokens() const;

  // The tensor in our layout, as far as this folder alone tells it.
  Tensor read(const TensorId& id) const;

  // Each tensor that the file may stand for, the likeliest first: a cache with three dimensions has
  // several. `positions` is the number in use after the step.
  std::vector<Tensor> readings(const TensorId& id, std::optional<std::int64_t> positions) const;

  // The positions in use after a step, if the folder has the prompt.
  std::optional<std::int64_t> positions_after(std::int64_t step) const;

 private:
  void add(const TensorId& id, StoredArray array);
  const StoredArray& array_of(const TensorId& id) const;
  std::vector<std::int32_t> tokens_of(std::int64_t step) const;

  std::filesystem::path folder_;
  std::map<TensorId, StoredArray> arrays_;
  std::vector<std::string> notices_;
};

}  // namespace vp_npu
