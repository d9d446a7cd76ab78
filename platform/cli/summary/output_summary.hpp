// What the summary says of a result's `output`. Each part is empty if there is nothing to say.
#pragma once

#include <string>

#include "platform/cli/result.hpp"

namespace vp_npu {

std::string top_logits_text(const Result& result);

// Each sequence's tokens. A batch's texts too, as they were not printed while they came.
std::string generated_text(const Result& result);

// Of a graph without tokens.
std::string output_tensors_text(const Result& result);

}  // namespace vp_npu
