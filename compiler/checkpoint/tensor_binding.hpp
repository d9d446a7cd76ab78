#pragma once

#include "compiler/checkpoint/model_description.hpp"
#include "compiler/checkpoint/row_reader.hpp"
#include "compiler/checkpoint/stored_tensor.hpp"
#include "compiler/checkpoint/tensor_names.hpp"

namespace vp_npu {

// Finds and checks every tensor that the model needs, and adds a notice for any that are left over.
// Unties the embeddings if the table has a head that differs from them. Throws InputError.
BoundTensors bind_tensors(ModelDescription& model, const TensorTable& table,
                          const TensorNames& names);

}  // namespace vp_npu
