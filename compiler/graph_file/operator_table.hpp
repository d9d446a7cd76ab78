// The operators that a graph may hold: their keys, and the function that reads each.
#pragma once

#include <string>
#include <vector>

#include "compiler/graph_file/node_reader.hpp"

namespace vp_npu::graph_file {

struct OperatorKind {
  std::string name;
  void (*read)(NodeReader&);
  Fields::Names keys;            // beside those that all have
  Opcode opcode = Opcode::kEnd;  // of a vector operator

  Fields::Names all_keys() const;
};

const std::vector<OperatorKind>& operator_table();
const OperatorKind& operator_named(const std::string& name);

// matrix_operators.cpp
void read_embed(NodeReader& reader);
void read_matmul(NodeReader& reader);
void read_convolution(NodeReader& reader);
void read_fourier(NodeReader& reader);
void read_mel(NodeReader& reader);
void read_cross_cache(NodeReader& reader);

// choosing_operators.cpp
void read_route(NodeReader& reader);
void read_mix(NodeReader& reader);
void read_sample(NodeReader& reader);

// vector_operators.cpp
void read_arithmetic(NodeReader& reader);
void read_activation(NodeReader& reader);
void read_relu(NodeReader& reader);
void read_norm(NodeReader& reader);
void read_convert(NodeReader& reader);
void read_fill(NodeReader& reader);
void read_softcap(NodeReader& reader);
void read_log(NodeReader& reader);
void read_range_limit(NodeReader& reader);

// attention_operators.cpp
void read_attention(NodeReader& reader);
void read_cross_attention(NodeReader& reader);
// Throws InputError if the graph's attention has another so far.
std::int64_t read_head_dim(NodeReader& reader);

}  // namespace vp_npu::graph_file
