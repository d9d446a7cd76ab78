#include "compiler/weights/weight_image.hpp"

namespace vp_npu {
namespace {

// Adds the base model's constants or the adapter's to the image. Returns the bytes of a layer.
std::int64_t append(const Graph& graph, bool adapter, std::int64_t mac_rows, WeightImage& image) {
  std::int64_t shared_bytes = 0;
  std::int64_t layer_bytes = 0;
  for (std::size_t index = 0; index < graph.constants.size(); ++index) {
    const Constant& constant = graph.constants[index];
    if (constant.in_adapter != adapter) continue;
    std::int64_t& end = constant.per_layer ? layer_bytes : shared_bytes;
    StoredConstant& stored = image.constants[index];
    stored = {lay_out(constant, mac_rows), image.bytes + end};
    if (constant.experts > 1) stored.expert_stride = stored.layout.bytes;
    end += constant.experts * stored.layout.bytes;
  }
  for (std::size_t index = 0; index < graph.constants.size(); ++index) {
    if (!graph.constants[index].per_layer || graph.constants[index].in_adapter != adapter) continue;
    image.constants[index].offset += shared_bytes;
    image.constants[index].layer_stride = layer_bytes;
  }
  image.bytes += shared_bytes + graph.layers * layer_bytes;
  return layer_bytes;
}

void write_constant(const Graph& graph, const WeightImage& image, std::size_t index,
                    const WeightSource& source, std::int64_t base, const ByteSink& sink) {
  const Constant& constant = graph.constants[index];
  const StoredConstant& stored = image.constants[index];
  for (std::int64_t layer = 0; layer < (constant.per_layer ? graph.layers : 1); ++layer) {
    if (constant.per_layer && !graph.runs_layer(layer)) continue;
    for (std::int64_t expert = 0; expert < constant.experts; ++expert) {
      pack_constant(
          constant, stored.layout, {layer, expert}, source,
          stored.offset - base + layer * stored.layer_stride + expert * stored.expert_stride, sink);
    }
  }
}

}  // namespace

WeightImage plan_weight_image(const Graph& graph, std::int64_t mac_rows) {
  WeightImage image{std::vector<StoredConstant>(graph.constants.size())};
  image.layer_bytes = append(graph, /*adapter=*/false, mac_rows, image);
  image.adapter_offset = image.bytes;
  append(graph, /*adapter=*/true, mac_rows, image);
  return image;
}

void write_weight_image(const Graph& graph, const WeightImage& image, const WeightSource& source,
                        const ByteSink& sink) {
  for (std::size_t index = 0; index < graph.constants.size(); ++index)
    write_constant(graph, image, index, source, 0, sink);
}

void write_adapter_image(const Graph& graph, const WeightImage& image, const WeightSource& source,
                         const ByteSink& sink) {
  for (std::size_t index = 0; index < graph.constants.size(); ++index) {
    if (graph.constants[index].in_adapter)
      write_constant(graph, image, index, source, image.adapter_offset, sink);
  }
}

}  // namespace vp_npu
