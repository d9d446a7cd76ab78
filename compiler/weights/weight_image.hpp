// All of a graph's constants as one image: those outside the layers, then layer after layer, and
// then an adapter's.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/weights/packing.hpp"

namespace vp_npu {

struct StoredConstant {
  MatrixLayout layout;
  std::int64_t offset = 0;         // of layer 0's
  std::int64_t layer_stride = 0;   // 0 outside the layers
  std::int64_t expert_stride = 0;  // likewise without experts
};

struct WeightImage {
  std::vector<StoredConstant> constants;  // as in the graph
  std::int64_t bytes = 0;
  std::int64_t layer_bytes = 0;
  std::int64_t adapter_offset = 0;  // where the base model ends
};

WeightImage plan_weight_image(const Graph& graph, std::int64_t mac_rows);

// Padding is not written.
void write_weight_image(const Graph& graph, const WeightImage& image, const WeightSource& source,
                        const ByteSink& sink);
// The adapter alone, from offset 0.
void write_adapter_image(const Graph& graph, const WeightImage& image, const WeightSource& source,
                         const ByteSink& sink);

}  // namespace vp_npu
