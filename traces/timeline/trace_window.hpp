// The part of a run whose commands are traced one by one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vp_npu {

// Both ends are included.
struct IndexRange {
  std::int64_t first = INT64_MIN;
  std::int64_t last = INT64_MAX;

  bool contains(std::int64_t value) const { return first <= value && value <= last; }
};

// A command must meet every part that is given. With none given, this is the default window: the
// first layer of prefill and the first layer of the first decode token.
struct TraceWindow {
  std::string phase;
  std::optional<IndexRange>
      tokens;  // decode tokens, or with the phase "prefill" chunks of the prompt
  std::optional<IndexRange> layers;
  std::optional<IndexRange> time_ps;  // in which the command starts
};

// Reads text such as "phase=decode,token=5,layer=2-3" or "time=1.5-2" (ms). Throws InputError.
TraceWindow parse_trace_window(const std::string& text);

// Such as "layer 2", "layers 2-5" or "layers from 2".
std::string name_indices(const std::string& noun, IndexRange range);

// What a phase calls one step of its loop.
inline const char* step_noun(const std::string& phase) {
  return phase == "decode" || phase == "draft_decode" ? "token" : "chunk";
}

}  // namespace vp_npu
