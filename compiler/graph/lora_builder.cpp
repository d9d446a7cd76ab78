// A LoRA adapter adds b * (a * input) to a projection. The targets of one projection share its
// input, so their `a` are one matrix.
#include "compiler/graph/layer_builder.hpp"

namespace vp_npu {

std::vector<View> LayerBuilder::adapt(const std::string& name, const View& input,
                                      const Parts& parts) {
  const auto adapter_product = [&](const std::string& product, const View& in,
                                   const Parts& outputs) {
    const DataType type = precisions_.activations;
    const std::size_t weights = matrix(product, in.cols, {type, type}, outputs);
    graph.constants[weights].in_adapter = true;
    const View out = activation(product, graph.constants[weights].rows);
    add(product, projection(out, in, weights));
    return out;
  };
  const auto is_target = [&](const ConstantPart& part) {
    return lora_.targets.count(part.name) != 0;
  };

  Parts narrowing;
  for (const ConstantPart& part : parts) {
    if (is_target(part)) narrowing.push_back({part.name + "_lora_a", lora_.rank});
  }
  std::vector<View> updates(parts.size());
  if (narrowing.empty()) return updates;
  const View narrow = adapter_product(name + "_lora_a", input, narrowing);
  std::int64_t first = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (!is_target(parts[index])) continue;
    const std::string product = parts[index].name + "_lora_b";
    updates[index] =
        adapter_product(product, narrow.columns(first, lora_.rank), {{product, parts[index].size}});
    first += lora_.rank;
  }
  return updates;
}

}  // namespace vp_npu
