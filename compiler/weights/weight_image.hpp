// All of a graph's constants as one image: those outside the layers, then layer after layer.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/weights/packing.hpp"

namespace vp_npu {

struct StoredConstant {
  MatrixLayout layout;
  std::int64_t offset = 0;        // of layer 0's
  std::int64_t layer_stride = 0;  // 0 outside the layers
};

struct WeightImage {
  std::vector<StoredConstant> constants;  // as in the graph
  std::int64_t bytes = 0;
  std::int64_t layer_bytes = 0;
};

WeightImage plan_weight_image(const Graph& graph, std::int64_t mac_rows);

// Padding is not written.
void write_weight_image(const Graph& graph, const WeightImage& image, const WeightSource& source,
                        const ByteSink& sink);

}  // namespace vp_npu
