// The host's steps in a run that it guides from launch to launch. All of them take simulated time.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "firmware/driver.h"
#include "platform/soc/context_memory.hpp"
#include "platform/soc/inference.hpp"

namespace vp_npu {

class Drivers;
class Host;

class Launcher {
 public:
  using TokenHandler = std::function<void(std::uint32_t sequence, std::uint32_t token)>;

  // The streams are loaded.
  Launcher(const Inference& run, Soc& soc, const ContextMemory& memory, InferenceOutcome& result,
           Drivers& drivers);
  // For the draft of `main`'s model, on the same clock.
  Launcher(const Launcher& main, const Inference& run, const ContextMemory& memory);

  const Inference& inference;
  const Workload& workload;
  InferenceOutcome& outcome;
  Launcher* draft = nullptr;

  Soc& soc() const { return soc_; }

  // A stream's beams are consecutive sequences.
  vp_npu_request request(std::int64_t sequence) const;
  Address cross_cache_of(std::int64_t sequence) const;
  // Writes the block's header and the request's record anew.
  void prepare(vp_npu_request request, const TokenIds& prompt = {});
  // The sequence takes no part in decoding.
  void rest(std::int64_t sequence);

  // Does nothing after a fault. A draft's phases go by the main model's names.
  void launch(const std::string& phase, const TokenHandler& on_token = {});

  Bytes read(RegionId region, std::int64_t offset, std::int64_t length);
  void write(RegionId region, std::int64_t offset, const std::uint8_t* bytes, std::int64_t length);
  // Words of the parameter block.
  std::uint32_t parameter(std::int64_t offset);
  void set_parameter(std::int64_t offset, std::uint64_t value, std::int64_t bytes = 4);

  // Host work beside the driver's.
  void rank(std::int64_t candidates);

  Picoseconds elapsed() const;

 private:
  Soc& soc_;
  Host& host_;
  const ContextMemory& memory_;
  Drivers& drivers_;
  Picoseconds start_;
  std::shared_ptr<Picoseconds> counted_busy_time_;
};

}  // namespace vp_npu
