#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// From one window's samples to the keys and values of every decoder layer's cross-attention.
Graph build_speech_encoder(const Workload& workload);

}  // namespace vp_npu
