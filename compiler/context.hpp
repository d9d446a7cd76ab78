// All that running a compiled workload takes, weights aside. It loads at any 4 KiB boundary.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "models/arch/isa/encoding.hpp"

namespace vp_npu {

enum class RegionId : std::uint8_t {
  kParameters,
  kPrompt,
  kStreams,
  kWeights,
  kKvCache,
  kCrossCache,
  kActivations,
  kDraft  // all of a draft model's regions but its weights, which follow the main model's
};

constexpr std::array<std::string_view, 8> kRegionNames{"parameters",  "prompt",   "streams",
                                                       "weights",     "kv_cache", "cross_cache",
                                                       "activations", "draft"};

// Leads the names of a draft model's streams and files.
constexpr const char* kDraftPrefix = "draft_";

struct DramRegion {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

struct DramPlan {
  std::array<DramRegion, kRegionNames.size()> regions;

  const DramRegion& operator[](RegionId id) const { return regions[static_cast<std::size_t>(id)]; }
  DramRegion& operator[](RegionId id) { return regions[static_cast<std::size_t>(id)]; }
  std::int64_t bytes() const { return regions.back().offset + regions.back().bytes; }
};

// Where a tensor of --dump lies once an operator has run.
struct Tap {
  enum class Place : std::uint8_t { kSram, kActivations, kKeys, kValues, kMask, kStoredMask };

  std::string name;
  std::int64_t operator_id = 0;
  Stage stage = Stage::kLayer;
  Place place = Place::kSram;
  std::int64_t offset = 0;
  std::int64_t pitch = 0;  // from token to token; for the mask, in rows of a tile
  std::int64_t cols = 0;
  RowFormat format;
  // A stored mask of which the windowed layers have their own:
  std::int64_t full_every = 0;
  std::int64_t windowed_offset = 0;
  std::int64_t core_rows = 0;  // if each core's SRAM holds a block of the rows
  std::int64_t rows = 0;       // if they are not the tokens'
};

// An input or output of a run without tokens. Its rows lie side by side among the activations.
struct EndTensor {
  std::string name;
  bool is_input;
  std::int64_t offset, rows, cols;
  DataType type;

  std::int64_t bytes() const { return rows * bytes_of(type, cols); }
};

struct CompiledPhase {
  std::string name;  // of its entry point too
  Bytes stream;
  std::int64_t pass_tokens = 0;
  std::optional<double> estimate_ms;  // none if the run is not the one that it was compiled for
  std::int64_t stream_offset = 0;
  std::vector<Tap> taps;

  std::int64_t tokens(const Workload& workload) const {
    if (!workload.has_tokens) return pass_tokens;
    const std::optional<Speech>& speech = workload.speech;
    const std::int64_t windows = workload.batch * (speech ? speech->windows() : 1);
    if (name == "decode") return windows * workload.max_new_tokens;
    if (!speech) return windows * workload.prompt_tokens;
    if (name == "encoder") return windows * speech->positions;
    return windows * workload.prompt_tokens + (speech->detects_language() ? workload.batch : 0);
  }
  std::string file_name() const { return name + "_cmd_stream.bin"; }
};

struct Context {
  DramPlan dram;  // the logits start the activations, and so does an encoder's audio
  CacheShape cache;
  std::vector<CompiledPhase> phases;
  std::vector<std::uint32_t> stop_tokens;   // the checkpoint's
  std::vector<CompiledPhase> gpu_phases;    // those that call the GPU, after "gpu_"
  std::vector<CompiledPhase> host_phases;   // likewise for the host's CPU
  std::vector<std::uint32_t> logit_tokens;  // if the logits are those of a subset
  SpeechTokens speech_tokens;
  std::vector<EndTensor> ends;
  // For speculative decoding. The draft's offsets are from the same base.
  std::vector<CompiledPhase> verify_phases;  // one
  std::shared_ptr<const Context> draft;

  bool reads_unwritten_cache() const { return cache.needs_zeros(); }
  // In the order of their places.
  std::vector<CompiledPhase*> all_streams() { return streams_of<CompiledPhase>(*this); }
  std::vector<const CompiledPhase*> all_streams() const {
    return streams_of<const CompiledPhase>(*this);
  }

 private:
  template <class Each, class Self>
  static std::vector<Each*> streams_of(Self& self) {
    std::vector<Each*> all;
    for (auto* list : {&self.phases, &self.gpu_phases, &self.host_phases, &self.verify_phases}) {
      for (Each& phase : *list) all.push_back(&phase);
    }
    return all;
  }
};

}  // namespace vp_npu
