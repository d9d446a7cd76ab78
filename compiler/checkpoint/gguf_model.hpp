// A GGUF file's model, read as llama.cpp reads it. Failures are InputErrors.
#pragma once

#include "compiler/checkpoint/gguf_file.hpp"
#include "compiler/checkpoint/model_description.hpp"
#include "compiler/checkpoint/stored_tensor.hpp"

namespace vp_npu {

TensorTable gguf_tensors(const GgufFile& file);

// Some options show only in which tensors there are.
ModelDescription describe_gguf_model(const GgufFile& file, const TensorTable& table);

}  // namespace vp_npu
