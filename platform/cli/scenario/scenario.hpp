// A scenario file: calls to the Device, in order. docs/embedding/device.md defines the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "include/vp_npu/device.hpp"

namespace vp_npu {

enum class StepAction : std::uint8_t {
  kLoadModel,
  kSwitchModel,
  kUnloadModel,
  kInfer,
  kProcessBatch,
  kEnableKvCache,
  kDisableKvCache,
  kSetGpuLayers,
  kEnableTokenInterrupts,
  kDisableTokenInterrupts,
  kSetWatchdog,
  kLoadAdapter,
  kUnloadAdapter,
  kSelectAdapter
};

const std::string& name_of(StepAction action);

// The members that its action uses.
struct ScenarioStep {
  StepAction action = StepAction::kInfer;
  bool may_fail = false;
  ModelConfig model;
  std::vector<InferenceRequest> requests;
  std::uint32_t number = 0;
  bool prefers_sram = false;
  std::string adapter, adapter_path;
};

struct Scenario {
  std::string name;
  bool timing_only = false;
  std::vector<ScenarioStep> steps;
};

// Paths in the file are relative to it. Throws InputError.
Scenario read_scenario(const std::filesystem::path& file);

}  // namespace vp_npu
