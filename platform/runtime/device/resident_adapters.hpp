// A model's LoRA adapters in device memory, by name. Bad input is an InputError.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "platform/runtime/device/adapter_source.hpp"
#include "platform/runtime/device/board.hpp"

namespace vp_npu {

// The empty name stands for no adapter.
class ResidentAdapters {
 public:
  explicit ResidentAdapters(Board& board) : board_(board) {}

  // Runs as firmware. One of the same name goes only once the new one is in memory.
  void load(const std::string& name, const OpenedAdapter& adapter);
  void unload(const std::string& name);
  std::vector<std::string> names() const;

  void select(const std::string& name);
  const std::string& selected() const { return selected_; }

  // `asker` stands for the caller in messages.
  vp_npu_adapter find(const std::string& name, const std::string& asker) const;

 private:
  struct Loaded {
    DeviceMemory::Block memory;
    vp_npu_adapter handle{};
  };

  void require(const std::string& name, const std::string& asker) const;

  Board& board_;
  std::map<std::string, Loaded> loaded_;
  std::string selected_;
};

}  // namespace vp_npu
