#include "compiler/graph_file/weight_names.hpp"

namespace vp_npu::graph_file {
namespace {

constexpr const char* kLayerEnding = ".{layer}";
constexpr std::size_t kLongestWeightsName = 256;

// `text` less the ending, if it has that.
std::string without(const std::string& text, const std::string& ending) {
  const bool has_it = text.size() > ending.size() &&
                      text.compare(text.size() - ending.size(), ending.size(), ending) == 0;
  return has_it ? text.substr(0, text.size() - ending.size()) : text;
}

}  // namespace

std::string usual_weights(bool is_encoder, const std::string& name, bool recurs) {
  return (is_encoder ? kEncoderPrefix : "") + name + (recurs ? kLayerEnding : "");
}

std::string usual_bias(const std::string& weights) {
  if (const std::string stem = without(weights, ".weight"); stem != weights) return stem + ".bias";
  const std::string stem = source_name(weights);
  return stem + "_bias" + weights.substr(stem.size());
}

std::string source_name(const std::string& weights) {
  return without(weights, kLayerEnding);
}

std::string filled(std::string name, const std::string& placeholder, std::int64_t number) {
  for (std::size_t at = 0; (at = name.find(placeholder, at)) != std::string::npos;)
    name.replace(at, placeholder.size(), std::to_string(number));
  return name;
}

void check_placeholders(const NamedWeights& weights) {
  const std::string& name = weights.name;
  if (name.empty() || name.size() > kLongestWeightsName) {
    throw InputError(weights.place, "this cannot name weights",
                     "give 1 to " + std::to_string(kLongestWeightsName) + " characters");
  }
  std::string rest = weights.layers != 0 ? filled(name, kLayerPlaceholder, 0) : name;
  if (weights.layers != 0 && rest == name) {
    throw InputError(weights.place, "each layer has weights of its own",
                     "put {layer} in the name, where its number stands");
  }
  if (weights.experts > 1) rest = filled(rest, kExpertPlaceholder, 0);
  if (rest.find_first_of("{}") != std::string::npos) {
    throw InputError(weights.place, "a placeholder stands for nothing",
                     "use {layer} in a repeated block, and {expert} in a routed matmul");
  }
}

}  // namespace vp_npu::graph_file
