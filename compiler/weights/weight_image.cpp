#include "compiler/weights/weight_image.hpp"

namespace vp_npu {

WeightImage plan_weight_image(const Graph& graph, std::int64_t mac_rows) {
  WeightImage image;
  std::int64_t shared_bytes = 0;
  std::int64_t& layer_bytes = image.layer_bytes;
  for (const Constant& constant : graph.constants) {
    std::int64_t& end = constant.per_layer ? layer_bytes : shared_bytes;
    image.constants.push_back({lay_out(constant, mac_rows), end});
    end += image.constants.back().layout.bytes;
  }
  for (std::size_t index = 0; index < graph.constants.size(); ++index) {
    if (!graph.constants[index].per_layer) continue;
    image.constants[index].offset += shared_bytes;
    image.constants[index].layer_stride = layer_bytes;
  }
  image.bytes = shared_bytes + graph.layers * layer_bytes;
  return image;
}

void write_weight_image(const Graph& graph, const WeightImage& image, const WeightSource& source,
                        const ByteSink& sink) {
  for (std::size_t index = 0; index < graph.constants.size(); ++index) {
    const Constant& constant = graph.constants[index];
    const StoredConstant& stored = image.constants[index];
    for (std::int64_t layer = 0; layer < (constant.per_layer ? graph.layers : 1); ++layer) {
      if (constant.per_layer && !graph.runs_layer(layer)) continue;
      pack_constant(constant, stored.layout, layer, source,
                    stored.offset + layer * stored.layer_stride, sink);
    }
  }
}

}  // namespace vp_npu
