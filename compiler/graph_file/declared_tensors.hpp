// The entries of a network's `tensors`: inputs, outputs, and those that several operators write.
#pragma once

#include "compiler/graph_file/node_reader.hpp"

namespace vp_npu::graph_file {

Fields::Names tensor_keys();

void declare_tensor(Fields fields, NetworkReading& reading);

}  // namespace vp_npu::graph_file
