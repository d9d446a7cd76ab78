// How a graph names weights. "q.{layer}" is what the built-in models call "q".
#pragma once

#include <cstdint>
#include <string>

#include "compiler/graph_file/description.hpp"

namespace vp_npu::graph_file {

constexpr const char* kLayerPlaceholder = "{layer}";
constexpr const char* kExpertPlaceholder = "{expert}";

// For an operator that names none.
std::string usual_weights(bool is_encoder, const std::string& name, bool recurs);
// "x.bias" for "x.weight", and else "x_bias".
std::string usual_bias(const std::string& weights);

// What a WeightSource is asked for, beside the layer.
std::string source_name(const std::string& weights);

std::string filled(std::string name, const std::string& placeholder, std::int64_t number);

// Throws InputError for one that is missing, or stands for nothing.
void check_placeholders(const NamedWeights& weights);

}  // namespace vp_npu::graph_file
