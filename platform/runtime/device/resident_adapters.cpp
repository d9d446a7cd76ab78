#include "platform/runtime/device/resident_adapters.hpp"

#include <fmt/core.h>

#include "models/arch/config/wording.hpp"

namespace vp_npu {

void ResidentAdapters::load(const std::string& name, const OpenedAdapter& adapter) {
  if (name.empty())
    throw InputError({adapter.path}, "the adapter has no name", "give it one to select it by");
  Loaded loaded{board_.memory().allocate(adapter.bytes)};
  if (!loaded.memory) {
    throw InputError({adapter.path},
                     fmt::format("the device's memory has no room for the {} bytes of this adapter",
                                 adapter.bytes),
                     "unload another one, or raise the hardware's dram.capacity_gb");
  }
  board_.load_weights(*loaded.memory, adapter.bytes, adapter.write_image);
  Drivers::require(
      vp_npu_load_adapter(&board_.drivers().npu(), nullptr, 0, *loaded.memory, &loaded.handle),
      "load the adapter");
  loaded_[name] = std::move(loaded);
}

void ResidentAdapters::unload(const std::string& name) {
  require(name, "unload_adapter");
  if (selected_ == name) selected_.clear();
  loaded_.erase(name);
}

std::vector<std::string> ResidentAdapters::names() const {
  std::vector<std::string> all;
  all.reserve(loaded_.size());
  for (const auto& entry : loaded_) all.push_back(entry.first);
  return all;
}

void ResidentAdapters::select(const std::string& name) {
  if (!name.empty()) require(name, "select_adapter");
  selected_ = name;
}

vp_npu_adapter ResidentAdapters::find(const std::string& name, const std::string& asker) const {
  if (name.empty()) return {};
  require(name, asker);
  return loaded_.at(name).handle;
}

void ResidentAdapters::require(const std::string& name, const std::string& asker) const {
  if (loaded_.count(name) > 0) return;
  throw InputError({asker, "adapter", printable(json_text(name))},
                   "no adapter of this name is loaded",
                   loaded_.empty() ? "call load_adapter first" : suggest_choice(name, names()));
}

}  // namespace vp_npu
